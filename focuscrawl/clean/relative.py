"""Days counted from now: "yesterday", "vor 3 Tagen", 2小时前, "closes in 5 days"."""

import calendar
import re
from datetime import date, datetime, timedelta

from focuscrawl.clean.numbers import END, LETTER, START, with_digits
from focuscrawl.clean.patterns import lazy

_MORE = f"[{LETTER}]{{0,6}}"
# For each unit: its words in scripts with spaces, then in those without.
UNITS = {
    "second": (
        (rf"s|secs?|se[ckg][ou]nd{_MORE}|сек{_MORE}|saniye|detik|giây"),
        "秒[钟鐘]?|초|วินาที",
    ),
    "minute": (
        rf"m|mins?|mn|min[uú]{_MORE}|мин{_MORE}|хв{_MORE}|dakika|dk|perc{_MORE}|menit|phút",
        "分[钟鐘]?|분|นาที",
    ),
    "hour": (
        rf"h|hrs?|hours?|std|stunden?|heures?|u|uur|uren|horas?|or[ae]|oră|hod{_MORE}"
        rf"|godz{_MORE}|ч|час{_MORE}"
        rf"|годин{_MORE}|timm?[ae]r?|tunti{_MORE}|saat|ór[aá]{_MORE}|jam|giờ",
        "[个個]?小[时時]|時間|시간|ชั่วโมง",
    ),
    "day": (
        r"d|days?|t|tag(?:en?)?|j|jours?|dag(?:en|ar|er|e)?|døgn|d[ií]as?|giorn[oi]|gg|den"
        r"|deň|d[nň][ieyíůaoě]{1,2}m?i?"
        rf"|dzień|д|дн{_MORE}|день|сут{_MORE}|päivä{_MORE}|gün|nap(?:ja|pal)?|zi|zile|hari"
        rf"|ngày|η?μέρ{_MORE}",
        "天|日|일|วัน|दिन",
    ),
    "week": (
        rf"w|wks?|weeks?|wochen?|sem|semaines?|weken|semanas?|settiman[ae]|týd{_MORE}"
        rf"|týžd{_MORE}|tydzień"
        rf"|tyg{_MORE}|нед{_MORE}|тиж{_MORE}|veck{_MORE}|u[kg]er?|viikko{_MORE}|hafta|hete"
        rf"|săptămân{_MORE}|minggu|tuần",
        "[个個]?(?:星期|礼拜|禮拜)|[周週]間?|주일?|สัปดาห์",
    ),
    "month": (
        r"mos?|mths?|months?|monat(?:en?)?|mois|maand(?:en)?|mnd|m[eê]s(?:es|e|i)?"
        rf"|měsíc{_MORE}|mesia?c{_MORE}"
        rf"|mies{_MORE}|мес{_MORE}|місяц{_MORE}|mån{_MORE}|kuukau{_MORE}|kk|ay|hónap{_MORE}"
        r"|lun[iă]|bulan|tháng",
        "[个個ヶヵかカケ箇]?月|개월|달|เดือน",
    ),
    "year": (
        rf"y|yrs?|yoe|years?|jahr(?:en?)?|jährig{_MORE}|ans?|années?|jaar|jaren|a[ñn]os?"
        rf"|ann[oi]|ani|ro[kc]{_MORE}|let[ya]?|lat[ay]?"
        rf"|год(?:а|ов)?|лет|рік|рок{_MORE}|års?|vuo[std]{_MORE}|yıl{_MORE}|sene|év(?:es?)?"
        r"|tahun|thn|năm",
        "年|년|ปี",
    ),
}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}
_UNIT = "|".join(
    f"(?P<{name}>(?:{spaced}){END}|{packed})" for name, (spaced, packed) in UNITS.items()
)
_SPAN = lazy(rf"(?<![\d.,])(\d{{1,4}}(?:[.,]\d)?)(\+| ?[多余])? ?(?:de )?(?:{_UNIT})")
# Slavic languages leave out the "one": "неделю назад", "před hodinou".
_BARE = lazy(rf"{START}(?=[{LETTER}]{{3}})(?:{_UNIT})")
_ONE = lazy(
    rf"{START}(?:an?|last|o|1'|letzten?|vorige|afgelopen)(?: |(?<='))(?=[{LETTER}])"
    r"|上(?=[个個]?[周週月])|先(?=[週月])"
)
_FEW = lazy(
    r"(?:a )?few|several|some|einigen|wenigen|quelques|enkele|unos|unas|alguns|pochi"
    r"|qualche|kilka|несколько|[几幾数數]"
)
_PAST = lazy(
    rf"ago{END}|{START}(?:back|last|vor|seit|il y a|depuis|geleden|hace|há|ha|atrás|faz"
    r"|fa|před|pred|temu|назад|тому|sedan"
    r"|siden|sitten|önce|acum|lalu|lepas|trước|πριν|letzten?|vorige|napja|órája|hete"
    rf"|perce){END}|[前上先]|전|ที่แล้ว|ที่ผ่านมา|पहले"
)
_FUTURE = lazy(
    rf"{START}(?:in|left|remaining|to go|noch|dans|reste|nog|over(?= \d+ (?:dag"
    rf"|we[ek]{{2}}en))|quedan|faltam|tra|za|через|còn){END}|[后後剩]|あと|残り|남음"
)
_CAP = lazy(
    rf"{START}(?:over|more than|older than|mehr als|über|plus de|meer dan|más de|mais de"
    r"|più di|oltre|více než|viac ako"
    r"|ponad|более|больше|mer än|mere end|mer enn)(?: an?)? ?$|[>+] ?$|超[过過]$"
)
_CAP_AFTER = lazy(r" ?(?:\+|以上|이상|or more|and more|ou plus|o más|[以之]?[内內])")
_SMALL = lazy(r"less than|under|<|weniger als|moins d|menos de")
_NAMED_DAYS = (
    (-3, "", "大前天"),
    (
        -2,
        "day before yesterday|vorgestern|avant-hier|eergisteren|anteayer|antier|anteontem"
        "|l'altro ?ieri"
        "|předevčírem|predvčerom|przedwczoraj|позавчера|i förrgår|i forgårs",
        "前天|一昨日|おととい|그저께|그제",
    ),
    (
        -1,
        "yesterday|gestern|hier(?! [a-z]{3,}en)|gisteren|ayer|ontem|ieri|včera|wczoraj"
        "|вчера|вчора|учора|i ?går|eilen|dün"
        "|tegnap|kemarin|hôm qua|χθες",
        "昨[天日晚]|어제|เมื่อวาน",
    ),
    (1, "tomorrow|demain|amanhã|domani|zítra|zajtra|jutro|завтра|yarın", "明[天日]|내일"),
    (
        0,
        "today|just (?:now|posted|added|listed|published)|(?:moments?|seconds) ago"
        "|now$(?<!apply now)(?<!hiring now)|this morning|heute|gerade(?: eben)?|soeben"
        "|aujourd'? ?hui|à l'instant|vandaag|zojuist|net geplaatst|hoy|ahora"
        "|recién publicado|hace un momento|hoje|agora|oggi|adesso|appena pubblicat[oa]|dnes"
        "|právě teď"
        "|dziś|dzisiaj|przed chwilą|сегодня|только что|сьогодні|щойно|i ?dag|tänään|bugün"
        "|az önce|azi|astăzi|hari ini|baru saja|hôm nay|σήμερα",
        "今[天日]|本日|刚刚|剛剛|刚才|たった今|오늘|방금|วันนี้",
    ),
)
_NAMED = [
    (
        days,
        lazy(
            rf"(?:{START}|(?<=posted)|(?<=active))(?:{spaced}){END}|{packed}" if spaced else packed
        ),
    )
    for days, spaced, packed in _NAMED_DAYS
]
_LEAD = lazy(r"(?:(?:posted|listed|active|updated|published|reposted|added|new)\W*)*")


def relative_day(text: str, now: datetime, ahead: bool) -> tuple[bool, date | None]:
    """Whether the phrase counts from now, and the day if it is exact: "30+ days ago" isn't."""
    past = bool(_PAST.search(text))
    counted = (
        with_digits(text).replace("半个", "0.5个").replace("半", "0.5").replace("half an", "0.5")
    )
    span = _SPAN.search(counted)
    if span is None:
        for days, pattern in _NAMED:
            if pattern.search(text):
                return True, now.date() + timedelta(days=days)
        if not past:
            return False, None
        if few := _FEW.search(text):
            span = _SPAN.search(f"1{text[few.end() :]}")
            return True, now.date() if span and span.lastgroup in (
                "second",
                "minute",
                "hour",
            ) else None
        counted = _ONE.sub("1 ", counted.replace("il y a", ""))
        span = _SPAN.search(counted)
        if span is None and (bare := _BARE.search(counted)):
            span = _SPAN.match(counted := f"1 {counted[bare.start() :]}")
        if span is None:
            return False, None
    before, after = counted[: span.start()], counted[span.end() :]
    future = not past and bool(
        _FUTURE.search(text) or (ahead and span.lastgroup == "day" and text.isascii())
    )
    # Lists often say only "3d" or "Posted 2 hours".
    alone = (
        _LEAD.fullmatch(before)
        and not after.strip(" .")
        and span.lastgroup != "year"
        and counted.isascii()
    )
    if not (past or future or alone):
        return False, None
    if not future and (span[2] or _CAP.search(before) or _CAP_AFTER.match(after)):
        return True, None
    if _SMALL.search(before):
        return True, now.date() if span.lastgroup in ("second", "minute", "hour") or (
            span[1] == "1" and span.lastgroup == "day"
        ) else None
    sign = 1 if future else -1
    while span:
        now = _shift(now, span.lastgroup or "", sign * float(span[1].replace(",", ".")))
        # "1 week, 2 days ago"
        after = re.sub(r"^[ ,]*(?:and )?", "", after)
        if span := _SPAN.match(after):
            after = after[span.end() :]
    return True, now.date()


def _shift(now: datetime, unit: str, count: float) -> datetime:
    if unit in _SECONDS:
        return now + timedelta(seconds=count * _SECONDS[unit])
    months = count * 12 if unit == "year" else count
    if months != int(months):
        return now + timedelta(days=months * 30)
    year, month = divmod(now.year * 12 + now.month - 1 + int(months), 12)
    day = min(now.day, calendar.monthrange(year, month + 1)[1])
    return now.replace(year=year, month=month + 1, day=day)
