"""Whether an unlabelled scrap of text names a place."""

import re
from functools import cache

_CHINESE = """北京 上海 广州 深圳 天津 重庆 杭州 南京 苏州 成都 武汉 西安 长沙 郑州 青岛 济南
合肥 福州 厦门 东莞 佛山 宁波 无锡 大连 沈阳 长春 哈尔滨 石家庄 太原 南昌 南宁 昆明 贵阳
兰州 海口 三亚 珠海 中山
惠州 常州 南通 徐州 温州 嘉兴 绍兴 金华 台州 泉州 烟台 潍坊 洛阳 保定 唐山 扬州 昆山 银川 西宁 拉萨
乌鲁木齐 呼和浩特 香港 澳门 台北 广东 浙江 江苏 山东 四川 湖北 湖南 福建 河南 河北 安徽 東京 大阪"""
_CITIES = """san francisco|seattle|boston|austin|atlanta|dallas|houston|washington|manchester|leeds|
birmingham|edinburgh|glasgow|bristol|münchen|munich|hamburg|köln|frankfurt|stuttgart|düsseldorf|wien|
zürich|lyon|toulouse|barcelona|milano|milan|roma|rotterdam|utrecht|eindhoven|den haag|praha|brno|
ostrava|košice|warszawa|kraków|wrocław|lisboa|porto|são paulo|bangalore|bengaluru|mumbai|pune|delhi|
hyderabad|chennai|beijing|shenzhen|usa|uk|deutschland|nederland|españa|österreich|schweiz|москва"""
_IN_CHINESE = re.compile(
    f"(?:{'|'.join(_CHINESE.split())})(?:$|[市省都府·\\-/,，、 (（]|.{{1,5}}[区县市]$)"
)
_IN_STATE = re.compile(
    r"[A-Z][A-Za-z. '-]{2,30}, ?(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]"
    r"|N[CDEHJMVY]|O[HKNR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]|BC|QC|AB|NSW|VIC|QLD)\b"
)
_POSTCODE = re.compile(r"(?:\d{5}|\d{2} -) [A-ZÀ-Þ][^\W\d][^\d,]{1,25}(?<!EUR)(?<!CZK)(?<!USD)")
_PARTS = re.compile(r"[,/;()]| [-–] ")


@cache
def _names() -> frozenset[str]:
    from zoneinfo import available_timezones

    from babel import Locale

    zones = (zone for zone in available_timezones() if zone.startswith(("Eu", "A")))
    cities = (zone.rpartition("/")[2].replace("_", " ") for zone in zones if "/" in zone)
    countries = (name for code, name in Locale("en").territories.items() if code.isalpha())
    names = {name.strip().lower() for name in (*cities, *countries, *_CITIES.split("|"))}
    return frozenset(names - {"center", "north", "south", "west", "reunion", "resolute"})


def is_place(text: str) -> bool:
    if len(text) > 70 or text.count(" ") > 8:
        return False
    if _POSTCODE.fullmatch(text) or text.lower().startswith(("remote -", "remote,", "remote (")):
        return True
    if _IN_CHINESE.match(text) or _IN_STATE.match(text):
        return not text.endswith("公司")
    return any(part.strip(" 0123456789").lower() in _names() for part in _PARTS.split(text))
