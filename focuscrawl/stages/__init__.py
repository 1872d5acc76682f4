"""The parser and filter stages, the same inline, split and in a re-parse."""
