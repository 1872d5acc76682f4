from tests.support.stored import opener, store  # noqa: F401
