"""What `focuscrawl demo` crawls: `focuscrawl.demo.board`, whose docstring lists its paths."""
