# A Bloom filter as the seen set, for very large runs. It grows when `capacity` is passed.
name: bloom
seeds: http://127.0.0.1:8800/jobs
dedup: bloom
bloom: {capacity: 100000, error_rate: 1.0e-7}
