"""Reading letters in Korean: Latin acronyms, brands and words, bare jamo, and signs."""

import re

from .loanwords import transcribe
from .numerals import sino
from .quantities import TILDES
from .rewriting import Piece, Rule, piece
from .tables import table

LETTER_NAMES = table("""
    a=에이 b=비 c=씨 d=디 e=이 f=에프 g=지 h=에이치 i=아이 j=제이 k=케이 l=엘 m=엠 n=엔 o=오 p=피
    q=큐 r=알 s=에스 t=티 u=유 v=브이 w=더블유 x=엑스 y=와이 z=제트
""")
JAMO_NAMES = table("""
    ㄱ=기역 ㄲ=쌍기역 ㄴ=니은 ㄷ=디귿 ㄸ=쌍디귿 ㄹ=리을 ㅁ=미음 ㅂ=비읍 ㅃ=쌍비읍 ㅅ=시옷 ㅆ=쌍시옷
    ㅇ=이응 ㅈ=지읒 ㅉ=쌍지읒 ㅊ=치읓 ㅋ=키읔 ㅌ=티읕 ㅍ=피읖 ㅎ=히읗 ㄳ=기역시옷 ㄵ=니은지읒
    ㄶ=니은히읗 ㄺ=리을기역 ㄻ=리을미음 ㄼ=리을비읍 ㄽ=리을시옷 ㄾ=리을티읕 ㄿ=리을피읖 ㅀ=리을히읗
    ㅄ=비읍시옷 ㅏ=아 ㅐ=애 ㅑ=야 ㅒ=얘 ㅓ=어 ㅔ=에 ㅕ=여 ㅖ=예 ㅗ=오 ㅘ=와 ㅙ=왜 ㅚ=외 ㅛ=요 ㅜ=우
    ㅝ=워 ㅞ=웨 ㅟ=위 ㅠ=유 ㅡ=으 ㅢ=의 ㅣ=이
""")
SIGNS = table("""
    &=앤 %=퍼센트 +=플러스 ×=곱하기 ÷=나누기 @=골뱅이 ½=이분의_일 ⅓=삼분의_일 ⅔=삼분의_이
    ¼=사분의_일 ¾=사분의_삼 α=알파 β=베타 γ=감마 π=파이 ㈜=주식회사
""")
ROMAN_NUMERALS = "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ"
# Names and words whose Korean reading is settled by custom. Lower case stands for any case.
NAMES = table("""
    gs25=지에스_이십오 s-oil=에쓰오일 soil=에쓰오일 7-eleven=세븐일레븐 e-mart=이마트 emart=이마트
    e1=이원 t-map=티맵 tmap=티맵 hi-pass=하이패스 hipass=하이패스 wi-fi=와이파이 wifi=와이파이
    u-turn=유턴 k-pop=케이팝 e-mail=이메일 email=이메일 mp3=엠피쓰리 3d=쓰리디 4d=포디 3G=쓰리지
    4G=포지 5G=파이브지 km=킬로미터 kg=킬로그램 cm=센티미터 coex=코엑스 kintex=킨텍스 bexco=벡스코
    exco=엑스코 setec=세텍 kaist=카이스트 postech=포스텍 unist=유니스트 posco=포스코 korail=코레일
    ikea=이케아 costco=코스트코 homeplus=홈플러스 lotte=롯데 lotteria=롯데리아 samsung=삼성
    hyundai=현대 kia=기아 daiso=다이소 starbucks=스타벅스 mcdonald's=맥도날드 mcdonalds=맥도날드
    mcdonald=맥도날드 burger=버거 subway=서브웨이 ediya=이디야 twosome=투썸 hollys=할리스
    dunkin=던킨 baskin=배스킨 robbins=라빈스 paris=파리 baguette=바게트 olive=올리브
    megabox=메가박스 mega=메가 caltex=칼텍스 oilbank=오일뱅크 naver=네이버 kakao=카카오 daum=다음
    google=구글 youtube=유튜브 apple=애플 iphone=아이폰 ipad=아이패드 android=안드로이드
    galaxy=갤럭시 bluetooth=블루투스 netflix=넷플릭스 facebook=페이스북 instagram=인스타그램
    twitter=트위터 amazon=아마존 tesla=테슬라 benz=벤츠 audi=아우디 volvo=볼보 toyota=토요타
    genesis=제네시스 nike=나이키 adidas=아디다스 uniqlo=유니클로 zara=자라 hilton=힐튼 hyatt=하얏트
    marriott=메리어트 outback=아웃백 vips=빕스 everland=에버랜드 seoul=서울 busan=부산 incheon=인천
    daegu=대구 daejeon=대전 gwangju=광주 ulsan=울산 jeju=제주 gangnam=강남 korea=코리아 nasa=나사
    nato=나토 fifa=피파 unesco=유네스코 unicef=유니세프 opec=오펙 apec=에이펙 kospi=코스피
    covid=코비드 aids=에이즈 toeic=토익 ram=램 lan=랜 pin=핀 sim=심 usim=유심 ok=오케이 vs=대
    the=더 of=오브 and=앤드 app=앱 navi=내비 navigation=내비게이션 cafe=카페 café=카페 coffee=커피
    pizza=피자 hotel=호텔 motel=모텔 mart=마트 mall=몰 tower=타워 center=센터 centre=센터
    plaza=플라자 park=파크 city=시티 world=월드 outlet=아웃렛 bus=버스 taxi=택시 terminal=터미널
    tunnel=터널 gate=게이트 toll=톨 oil=오일 gas=가스 self=셀프 drive=드라이브 thru=스루 turn=턴
    stop=스톱 map=맵 radio=라디오 camera=카메라 digital=디지털 media=미디어 cinema=시네마 golf=골프
    resort=리조트 service=서비스 system=시스템 computer=컴퓨터 internet=인터넷 online=온라인
    chicken=치킨 com=컴 net=넷
""")
LONGEST_ACRONYM = 5
_PARTS = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _name(found: re.Match[str]) -> list[Piece]:
    said = NAMES.get(found[0]) or NAMES.get(found[0].lower())
    return [piece(found, 0, said)] if said else []


def _latin(found: re.Match[str]) -> list[Piece]:
    """Each part of a word in CamelCase is a listed name, an acronym or an English word."""
    pieces: list[Piece] = []
    for part in _PARTS.finditer(found.string, *found.span()):
        word = part[0].lower()
        is_acronym = part[0].isupper() and len(word) <= LONGEST_ACRONYM
        sayable = len(word) > 2 and not set(word).isdisjoint("aeiouy") and not is_acronym
        if word in NAMES:
            pieces.append(piece(part, 0, NAMES[word], glued=bool(pieces)))
        elif sayable and (said := transcribe(word)):
            pieces.append(piece(part, 0, said, glued=bool(pieces)))
        else:
            for at, letter in enumerate(word, part.start()):
                pieces.append(Piece(at, at + 1, LETTER_NAMES[letter], glued=bool(pieces)))
    return pieces


def _jamo(found: re.Match[str]) -> list[Piece]:
    return [piece(found, 0, JAMO_NAMES[found[0]])]


def _sign(found: re.Match[str]) -> list[Piece]:
    return [piece(found, 0, SIGNS[found[0]])]


def _roman(found: re.Match[str]) -> list[Piece]:
    return [piece(found, 0, sino(str(ROMAN_NUMERALS.index(found[0]) + 1)))]


def _until(found: re.Match[str]) -> list[Piece]:
    """The tilde of 9시~6시. Elsewhere a tilde only draws a vowel out."""
    before = found.string[max(found.start() - 8, 0) : found.start()]
    return [piece(found, 0, "에서", glued=True)] if re.search(r"\d\S* ?$", before) else []


# These go before the rules for numbers, since a name may hold digits.
RULES: list[Rule] = [
    (re.compile(r"[A-Za-z\dé]{1,12}(?:['-][A-Za-z]{1,8})?(?![A-Za-z\d])"), _name),
    (re.compile("[A-Za-z]+"), _latin),
    (re.compile(f"[{''.join(JAMO_NAMES)}]"), _jamo),
    (re.compile(rf"(?!\+\d)[{''.join(SIGNS)}]|(?<=\w)\+"), _sign),
    (re.compile(f"[{ROMAN_NUMERALS}]"), _roman),
    (re.compile(rf"[{TILDES}](?= ?(?:오전 ?|오후 ?)?\d)"), _until),
]
