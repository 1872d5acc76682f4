# No rules: the jobs, the next pages and every field are found automatically.
name: automatic
seeds: http://127.0.0.1:8800/
