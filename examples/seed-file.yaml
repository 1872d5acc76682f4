# Start pages from a spreadsheet, CSV or text file. The path is relative to this file.
name: seed-file
seed_file: {path: seeds.csv, column: Careers page}
