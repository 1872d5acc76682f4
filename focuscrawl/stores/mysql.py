"""Connects to MySQL, with the TLS options that hosted services put in their URLs."""

import inspect
import ssl
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

from focuscrawl.model.errors import InputError
from focuscrawl.model.url_options import pop_path, pop_switch

MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
_OTHER_NAMES = {
    "DISABLE": "DISABLED",
    "PREFER": "PREFERRED",
    "REQUIRE": "REQUIRED",
    "VERIFY_FULL": "VERIFY_IDENTITY",
}


def mysql_engine(url: URL, connect_args: dict[str, Any], **keywords: Any) -> Engine:
    """Raises InputError for an option that can't be used. Nothing is sent yet."""
    import pymysql
    from pymysql.constants.SERVER_STATUS import SERVER_STATUS_IN_TRANS

    options = {
        name.lower().replace("-", "_"): str(values[-1])
        for name, values in url.normalized_query.items()
    }
    mode, context = _tls(options)
    if unknown := set(options) - set(inspect.signature(pymysql.Connection).parameters):
        raise InputError(f"the MySQL URL has an unknown option: {min(unknown)[:40]}")
    tls = {"DISABLED": {"ssl_disabled": True}, "PREFERRED": {}}.get(mode, {"ssl": context})
    url = url.set(drivername="mysql+pymysql", query=options)
    try:
        engine = create_engine(url, connect_args=connect_args | tls, **keywords)
    except ValueError:
        raise InputError("an option in the MySQL URL has a value of the wrong kind") from None

    class Connection(pymysql.Connection):
        def _create_ssl_ctx(self, _: Any) -> ssl.SSLContext:
            return context  # PyMySQL would load every authority for each connection

        def rollback(self) -> None:
            """SQLAlchemy calls it after each use, and it costs a round trip."""
            if not self.get_autocommit() or vars(self)["server_status"] & SERVER_STATUS_IN_TRANS:
                super().rollback()

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, args: Any, params: Any) -> Connection:
        return Connection(*args, **params)

    return engine


def _tls(options: dict[str, str]) -> tuple[str, ssl.SSLContext]:
    """Takes the TLS options out."""
    ca, folder = pop_path(options, "ssl_ca", "sslca"), pop_path(options, "ssl_capath")
    cert, key = pop_path(options, "ssl_cert", "sslcert"), pop_path(options, "ssl_key", "sslkey")
    password, ciphers = options.pop("ssl_key_password", None), options.pop("ssl_cipher", None)
    mode = _mode(options, has_authority=bool(ca or folder), has_more=bool(cert or ciphers))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == "VERIFY_IDENTITY"
    try:
        if not mode.startswith("VERIFY"):
            context.verify_mode = ssl.CERT_NONE
        elif ca or folder:
            context.load_verify_locations(ca, folder)
        else:
            context.load_default_certs()
        if cert:
            context.load_cert_chain(cert, key, password or "")
        if ciphers:
            context.set_ciphers(ciphers)
    except OSError as error:
        raise InputError(
            f"the TLS files or ciphers in the MySQL URL can't be used: {error}"
        ) from None
    return mode, context


def _mode(options: dict[str, str], *, has_authority: bool, has_more: bool) -> str:
    named = options.pop("ssl_mode", "") or options.pop("sslmode", "")
    wanted = pop_switch(options, "ssl", "tls", "usessl", "requiressl")
    disabled = pop_switch(options, "ssl_disabled")
    verify = pop_switch(options, "ssl_verify_cert")
    identity = pop_switch(options, "ssl_verify_identity", "ssl_check_hostname")
    if named:
        mode = named.upper().replace("-", "_")
        if (mode := _OTHER_NAMES.get(mode, mode)) not in MODES:
            raise InputError(f"the MySQL URL's ssl-mode must be one of {', '.join(MODES)}")
        return "VERIFY_CA" if mode == "REQUIRED" and has_authority else mode
    if disabled or wanted is False:
        return "DISABLED"
    if identity or (has_authority and identity is None and verify is None):
        return "VERIFY_IDENTITY"
    if verify or (has_authority and verify is None):
        return "VERIFY_CA"
    return "REQUIRED" if wanted or has_more or has_authority or verify is False else "PREFERRED"
