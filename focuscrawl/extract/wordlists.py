"""The word lists, which clean/ reads too."""

from focuscrawl.clean.wordlists import by_language, word_list

__all__ = ["by_language", "word_list"]
