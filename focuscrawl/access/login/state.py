"""A run's login, which all nodes share. See lua/login.lua."""

from typing import NamedTuple

from focuscrawl.frontier.scripts import Scripts


class LoginState(NamedTuple):
    number: int  # of logins so far
    revision: int  # of the cookies
    session: bytes
    valid: bool
    refusal: str
    my_turn: bool
    hopeless: bool


def ask(scripts: Scripts, run: str, verb: str, **arguments: object) -> LoginState:
    reply = scripts.run("login", {"run": run, "verb": verb, **arguments})
    number, revision, session, valid, refusal, my_turn, hopeless = reply
    return LoginState(
        number, revision, session, bool(valid), refusal.decode(), bool(my_turn), bool(hopeless)
    )
