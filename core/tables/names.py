"""What column names mean, in English, Chinese and pinyin. Patterns match the result of `words`."""

import re
import unicodedata


def words(name: str) -> str:
    """`Pickup_DateTime (UTC)` becomes `pickup date time utc`."""
    text = unicodedata.normalize("NFKC", name)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text).lower()
    return " ".join(re.findall(r"[a-z]+|\d+|[^\W\da-z_]+", text))


def squeezed(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return words(name).replace(" ", "") or name


def matches(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(words(name)))


def is_generated(name: str) -> bool:
    """Whether a name stands in for a missing header."""
    return bool(re.fullmatch(r"(field|column|col|unnamed|v|f|c)? ?\d*", words(name)))


_AFTER_AXIS = r"s?(?:\b|(?=wgs|gcj|bd))"
LONGITUDE = re.compile(
    rf"lon[gt]+itudes?|(?:lng|lon|long|lgt){_AFTER_AXIS}|\bjd\b|jing ?du|经度|經度|経度|东经"
)
LATITUDE = re.compile(
    rf"lat+itudes?|(?:lat|lati|ltt){_AFTER_AXIS}|\bwd\b|wei ?du|纬度|緯度|维度|北纬"
)
_JOINED = (
    "gps",
    "wgs",
    "gcj",
    "bd",
    "pos",
    "point",
    "location",
    "coord",
    "start",
    "end",
    r"\b[seod]",
)
_BEFORE_AXIS = rf"(?:\b|{'|'.join(f'(?<={word})' for word in _JOINED)})"
X = re.compile(rf"{_BEFORE_AXIS}x(?=coord|\b)|\beast(?:ing)?\b|横坐标|东坐标")
Y = re.compile(rf"{_BEFORE_AXIS}y(?=coord|\b)|\bnorth(?:ing)?\b|纵坐标|北坐标")
LOCATION = re.compile(r"loc|coord|geom|wkt|point|\bpos|poly|zuo ?biao|坐标|位置|经纬|轨迹")

# As against `entrance_location` or `navi_lng`.
BARE_PLACE = re.compile(r"^(?:lon|lng|longitude|x|location|geometry|coordinates?|经度|坐标)$")

_PART = r"(?= |$|time|date|lon|lng|lat|x|y)"
START = re.compile(
    r"pick ?up|\bstart|\bbegin|\borig|\bdepart|\bboard|get ?on|shang ?che|qi ?dian|kai ?shi"
    rf"|\b(?:s|o|pu|on|up|from|src|source|dep){_PART}|(?<=[a-z]) [os1]$|上车|上客|起|开始|出发|借车"
)
END = re.compile(
    r"drop ?off|\bend|\bdest|\barriv|\bdisemb|\balight|\bstop|\bfinish|get ?off"
    rf"|\b(?:e|d|do|off|down|to|dst|target|arr){_PART}|(?<=[a-z]) [de2]$"
    r"|xia ?che|zhong ?dian|jie ?shu|下车|下客|终|结束|到达|目的|还车"
)

TIME = re.compile(
    r"time|date|stamp|\b(?:t|ts|dt|tm|sj|rq|utc|epoch|when|day)\b|ed at\b|shi ?jian|ri ?qi"
    r"|时间|時間|日期|时刻"
)
DATE = re.compile(r"^(?!.*time).*(?:date|day|日期)")
# When a fix was taken, as against when a server received it.
EVENT_TIME = re.compile(r"^time$|gps|local|定位|采集|卫星|check ?in|签到|发布")
OTHER_TIME = re.compile(
    r"updat|modif|edit|crawl|scrap|insert|upload|rec(?:ei)?v|server|zone|offset|open|clos|hours"
    r"|更新|修改|入库|接收|上传|抓取|爬取|营业"
)
UTC = re.compile(r"\b(?:utc|gmt)")
HOUR = re.compile(r"\b(?:hour|hr|hh)\b|xiao ?shi|小时|^时$|时段")
DURATION = re.compile(r"duration|(?:trip|travel|ride) ?(?:seconds|time|minutes)|时长")
MINUTES = re.compile(r"\bmin|分")
MILLISECONDS = re.compile(r"\bms\b|milli|毫秒")
SECONDS = re.compile(r"\bsec|\bs$|秒")

VEHICLE = re.compile(
    r"^(?!.*(?:colou?r|type|颜色|类型|状态|\bstart|\bend)).*(?:"
    r"\b(?:veh|vehicle|taxi|cab|car|bike|bus|device|terminal|unit) ?(?:id|no|num|code|name|$)"
    r"|(?<!tem)plate|medallion|\bvid\b|che ?pai|che ?liang|che ?hao|\bcph"
    r"|车牌|车号|车辆(?:id|编|标|号|$| )|出租车|終端|终端|设备|車牌)"
)
PERHAPS_VEHICLE = re.compile(
    r"driver|id$|\b(?:track|segment|trajectory|traj|sim|licen[cs]e|name)\b|司机|编号|标识"
)

OCCUPIED = re.compile(
    r"occup|passenger|\bpax\b|\bhired|\bload|\bpob\b|busy|\bcarry|meter ?(?:on|stat)|open ?status"
    r"|zai ?ke|zhong ?che|kong ?zhong|heavy|载客|載客|重车|空重|载人|有客|乘客"
)
EMPTY = re.compile(
    r"empty|vacan|for ?hire|\bfree\b|availab|\bidle"
    r"|kong ?(?:che|zai)|空车|空載|空载|空驶"
)
STATUS = re.compile(r"stat(?:us|e|es)?\b|\bflag\b|zhuang ?tai|\bzt\b|状态|狀態")
OTHER_STATUS = re.compile(r"gps|\bacc\b|engine|alarm|valid|lamp|light|deng|定位|报警|灯|点火")

COUNT = re.compile(
    r"^(?:count|counts|cnt|weight|heat|people|persons|population|pop|visitors|visits|users"
    r"|check ?ins?(?: num| count)?|num|number|n|value|人数|数量|热力值?|签到次数|次数|权重)$"
)
NAME = re.compile(r"name|title|名称|名字")
KIND_OF_PLACE = re.compile(r"categ|type|class|\btag|address|类|地址")
EVENT = re.compile(r"^event$")

DATUMS = {
    "wgs84": re.compile(r"wgs|\b84\b"),
    "gcj02": re.compile(r"gcj|amap|gaode|火星|高德"),
    "bd09": re.compile(r"\bbd|baidu|百度"),
}

_TELLING = (LONGITUDE, LATITUDE, X, Y, LOCATION, TIME, VEHICLE, OCCUPIED, EMPTY, STATUS, COUNT)


def is_telling(name: str) -> bool:
    """Whether a cell reads like the name of a column that the reader looks for."""
    return any(matches(pattern, name) for pattern in _TELLING)


def trip_end(name: str) -> str:
    """`start` or `end` when a name says which end of a trip it is about, else empty."""
    if is_generated(name):
        return ""
    found = [(hit.end() - hit.start(), end) for end, p in _ENDS if (hit := p.search(words(name)))]
    return max(found)[1] if found else ""


_ENDS = (("start", START), ("end", END))
