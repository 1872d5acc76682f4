"""ISO 4217 codes for the ways in which currencies are written."""

import re

from focuscrawl.clean.numbers import END, LETTER, START, language

# Codes that are also words (ALL, TOP, CUP, GEL, BOB and the like) are left out.
_CODES = (
    "aed afn amd aoa ars aud azn bam bdt bgn bhd brl bwp byn cad chf clp cny cop crc"
    " czk dkk dop dzd"
    " egp etb eur fjd gbp ghs gtq hkd hnl hrk huf idr ils inr iqd irr isk jmd jod jpy"
    " kes kgs khr krw"
    " kwd kzt lbp lkr lyd mad mdl mkd mmk mnt mop mur mwk mxn myr mzn nad ngn nok npr nzd"
    " omr pen pgk php"
    " pkr pln pyg qar ron rsd rub rwf sar sek sgd thb tnd try ttd twd tzs uah ugx usd"
    " uyu uzs vnd xaf"
    " xof zar zmw"
)
_SPELLINGS = {
    "KWD": "kd",
    "EUR": "€ euro euros eura eurot euroa teur евро ευρώ 欧元 歐元",
    "GBP": "£ pound pounds 英镑 英鎊",
    "USD": "us$ u$s u$d $us 美元 美金 米ドル",
    "CAD": "c$ ca$ can$ cdn$ $ca 加元",
    "AUD": "a$ au$ $au 澳元",
    "NZD": "nz$",
    "SGD": "s$ sg$ 新币 新加坡元",
    "HKD": "hk$ 港元 港币 港幣",
    "TWD": "nt$ ntd nt 新台幣 新臺幣 台幣 新台币 台币",
    "MXN": "mx$ mex$",
    "BRL": "r$ reais",
    "CNY": "rmb yuan cn¥ 人民币 人民幣",
    "JPY": "円 yen jp¥ 日元 日圓",
    "KRW": "₩ 원 won 韩元",
    "INR": "₹",
    "RUB": "₽ руб рублей рубля р rur",
    "BYN": "бел.руб",
    "UAH": "₴ грн",
    "KZT": "₸ тенге тг",
    "BGN": "лв",
    "PLN": "zł zl złotych",
    "CZK": "kč kc",
    "HUF": "ft forint",
    "RON": "lei",
    "TRY": "₺ tl",
    "CHF": "sfr fr franken",
    "NGN": "₦ naira",
    "KES": "ksh kshs",
    "UGX": "ush ushs",
    "TZS": "tsh tshs",
    "GHS": "gh₵ gh¢ ₵ ghc",
    "EGP": "e£",
    "PHP": "₱",
    "THB": "฿ บาท baht",
    "VND": "₫ đ vnđ đồng",
    "IDR": "rp rupiah",
    "MYR": "rm ringgit",
    "ILS": "₪ nis",
    "BDT": "৳ tk taka",
    "PEN": "s/",
}
_NAMES = {
    "USD": "us dollar|u.s. dollar|american dollar|us-dollar",
    "CAD": "canadian dollar|dollars canadien",
    "AUD": "australian dollar",
    "NZD": "new zealand dollar|nz dollar",
    "SGD": "singapore dollar",
    "HKD": "hong kong dollar|hk dollar",
    "GBP": "british pound|pound sterling|pounds sterling|sterling|pfund",
    "EGP": "egyptian pound",
    "CHF": "swiss franc|francs suisse|schweizer franken",
    "SEK": "swedish krona|swedish kronor|svenska kronor",
    "NOK": "norwegian krone|norwegian kroner|norske kroner",
    "DKK": "danish krone|danish kroner|danske kroner",
    "PLN": "zloty|złoty|polish zloty",
    "CZK": "czech crown|korun",
    "JPY": "japanese yen",
    "CNY": "chinese yuan|renminbi",
    "INR": "indian rupee",
    "PKR": "pakistani rupee",
    "MXN": "mexican peso|pesos mexicano",
    "PHP": "philippine peso",
    "ZAR": "rand|south african rand",
    "AED": "uae dirham",
    "SAR": "saudi riyal",
    "QAR": "qatari riyal",
    "KWD": "kuwaiti dinar",
    "BHD": "bahraini dinar",
    "JOD": "jordanian dinar",
    "OMR": "omani rial",
    "ILS": "shekel",
    "RUB": "ruble|rouble",
}
_KNOWN = {code: code.upper() for code in _CODES.split()} | {
    spelling: code for code, spellings in _SPELLINGS.items() for spelling in spellings.split()
}
_KNOWN |= {
    name + plural: code
    for code, names in _NAMES.items()
    for name in names.split("|")
    for plural in ("", "s")
}
THREE_DECIMALS = frozenset({"KWD", "BHD", "OMR", "JOD", "TND", "LYD"})
# Signs that several currencies use.
_SHARED = ("$", "¥", "元", "块", "圓", "kr", "tkr", "kroner", "kronor", "rs", "rupees", "dollar",
           "dollars", "peso", "pesos", "fcfa", "dh", "dhs", "dirham", "dirhams",
           "krona", "krone")  # fmt: skip
_KRONER = {"sv": "SEK", "da": "DKK", "no": "NOK", "nb": "NOK", "nn": "NOK", "is": "ISK"}
_RUPEES = {"in": "INR", "pk": "PKR", "lk": "LKR", "np": "NPR"}
_DOLLARS = {"au": "AUD", "ca": "CAD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "tw": "TWD"}
# What a shared sign means in a country.
_LOCAL = {
    sign: {code[:2]: code for code in codes.split()}
    for signs, codes in {
        "$ dollar dollars": "USD CAD AUD NZD SGD HKD TWD JMD TTD FJD NAD",
        "peso pesos": "MXN ARS CLP COP UYU DOP PHP",
        "kr tkr krona krone kroner kronor": "SEK NOK DKK ISK",
        "¥": "JPY CNY",
        "rs rupees": "INR PKR LKR NPR MUR",
        "dh dhs dirham dirhams": "AED MAD",
    }.items()
    for sign in signs.split()
}
_LOCAL["$"] |= dict.fromkeys(("PR", "EC", "SV", "GU"), "USD")
_YUAN = {"tw": "TWD", "hant": "TWD", "hk": "HKD", "mo": "MOP", "sg": "SGD", "my": "MYR"}


def _alternatives() -> str:
    signs = sorted([*_KNOWN, *_SHARED], key=len, reverse=True)
    words = [sign for sign in signs if re.fullmatch(f"[{LETTER}]+", sign)]
    mixed = [sign for sign in signs if sign not in words and re.match(f"[{LETTER}]", sign)]
    rest = [sign for sign in signs if sign not in words and sign not in mixed]
    # A single letter is a currency only right before an amount: R 25 000, N150,000.
    return (
        rf"(?:{START}|(?<=\dk))(?:{'|'.join(map(re.escape, mixed))}|(?:{'|'.join(words)}){END})"
        rf"|{'|'.join(map(re.escape, rest))}|{START}(?:r ?|n|p)(?=\d)"
    )


_SIGN = _alternatives()
SIGN = re.compile(_SIGN)
_LETTERS = {"r": "ZAR", "n": "NGN", "p": None}
_HAN = re.compile("[一-鿿]")
_KANA = re.compile("[ぁ-ヿ]|[月時日]給|年収")
_TRADITIONAL = re.compile("[萬時議經資論計幣]")
_LAKHS = re.compile(r"\d,\d\d,\d{3}|\d ?(?:lac|lakh|lpa|crore)")


def currency_of(
    signs: list[str], text: str, lang: str | None, country: str | None = None
) -> str | None:
    """The currency that the signs beside an amount name. A shared sign alone names none: the
    job's `country` settles it, or else the language."""
    for sign in signs:
        if code := _KNOWN.get(sign) or _LETTERS.get(sign.strip()):
            return code
    if country and signs and (code := _local(signs[0], text, lang, country)):
        return code
    region = (lang or "").lower().replace("_", "-").rpartition("-")[2]
    sign = signs[0] if signs else ""
    if sign in ("kr", "tkr", "kroner", "kronor"):
        return _KRONER.get(language(lang))
    if sign in ("rs", "rupees"):
        return _RUPEES.get(region) or ("INR" if _LAKHS.search(text) else None)
    if sign in ("$", "dollar", "dollars"):
        return None if country else _DOLLARS.get(region)
    if sign not in ("", "¥", "元", "块", "圓"):
        return None
    if language(lang) == "ja" or _KANA.search(text):
        return "JPY" if sign or "万" in text else None
    if not is_chinese(text, lang):
        return None
    if sign == "¥":
        return "CNY"
    return _YUAN.get(region) or ("TWD" if _TRADITIONAL.search(text) else "CNY")


def _local(sign: str, text: str, lang: str | None, country: str) -> str | None:
    if sign == "$" and language(lang) == "es" and country in _LOCAL["peso"]:
        sign = "peso"  # in English, pay in these countries is as often in US dollars
    if sign == "元" and _TRADITIONAL.search(text):
        return {"HK": "HKD", "MO": "MOP", "TW": "TWD"}.get(country)
    return _LOCAL.get(sign, {}).get(country)


def is_chinese(text: str, lang: str | None) -> bool:
    if language(lang) == "zh":
        return True
    return language(lang) != "ja" and bool(_HAN.search(text)) and not _KANA.search(text)


def currency_code(value: object, lang: str | None = None, country: str | None = None) -> str | None:
    """The code for a currency that stands alone, as in structured data."""
    if not isinstance(value, str) or not (sign := value.strip().lower()):
        return None
    if sign not in _KNOWN and sign not in _SHARED and re.fullmatch("[a-z]{3}", sign):
        from babel.numbers import is_currency

        return sign.upper() if sign != "xxx" and is_currency(sign.upper()) else None
    return currency_of([sign], sign, lang, country)
