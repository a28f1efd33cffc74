"""What may follow a Korean number, and which numerals it asks for."""

import re

from .numerals import LARGEST_NATIVE
from .tables import either, table, words

# Counters that take native numerals, each up to its largest; above that they take Sino-Korean ones.
_NATIVE = words("""
    개 명 사람 살 마리 번째 대 잔 병 장 권 군데 곳 가지 바퀴 블록 블럭 정거장 정류장 칸 달 배 벌
    켤레 채 척 그루 송이 통 판 줄 봉지 그릇 자리 차례 걸음 곡 건 갈래 발 발짝 끼 박스 상자 방울
    조각 쌍 골목 모금 숟가락 스푼 컵 자루 다발 접시 공기 글자 문제 과목 게임 경기 팀 식구 가족 갑
    알 편 움큼 마디 뼘 타래 포기 토막 캔 팩 봉
""")
NATIVE = dict.fromkeys(_NATIVE, LARGEST_NATIVE) | {"시": 12, "시간": 23}
# Sino-Korean counters that look like a particle, or that begin like a native counter.
SINO = words("""
    가 도 로 인 일 과 번 월 째 개월 개국 개년 개소 개사 개교 달러 대교 대로 대대 대학 배럴 배속
    배수 시즌 시리즈 채널 통로 권역 병동 장조 판매 명소 발전 알파 개항
""")
# With these after it, 번 counts times (세 번 눌러) and is not a label (삼 번 출구).
_REPEATING = words("""
    씩 이나 만에 이상 정도 반복 연속 갈아 환승 왕복 돌아 돌았 꺾 눌 누르 울리 울려 말했 깜빡 두드
    들르 들러 들렀 했 해봤 가봤 갔 왔 봤 먹어 먹었 바뀌 바꿔 넘게 걸렸 다녀
""")
REPEATED = re.compile(rf"(?:만 )? ?(?:{either(_REPEATING)}|더\b)")
MONTHS = {6: "유", 10: "시"}
ORDINALS = {1: "첫", 2: "둘", 3: "셋", 4: "넷"}

UNITS = table("""
    km/l=킬로미터_퍼_리터 km=킬로미터 m=미터 cm=센티미터
    mm=밀리미터 nm=나노미터 μm=마이크로미터 km2=제곱킬로미터 km²=제곱킬로미터 m2=제곱미터
    m²=제곱미터 cm2=제곱센티미터 cm²=제곱센티미터 m3=세제곱미터 m³=세제곱미터 ha=헥타르 kg=킬로그램
    g=그램 mg=밀리그램 μg=마이크로그램 t=톤 l=리터 L=리터 ml=밀리리터 cc=시시 %=퍼센트
    %p=퍼센트포인트 °C=도 °F=도 °=도 kw=킬로와트 kwh=킬로와트시 W=와트 wh=와트시 V=볼트
    mah=밀리암페어시 hz=헤르츠 khz=킬로헤르츠 mhz=메가헤르츠 ghz=기가헤르츠 kb=킬로바이트
    mb=메가바이트 gb=기가바이트 tb=테라바이트 kcal=킬로칼로리 cal=칼로리 db=데시벨 rpm=아르피엠
    psi=피에스아이 hp=마력 mph=마일 mi=마일 ft=피트 lb=파운드 oz=온스 ppm=피피엠 hpa=헥토파스칼
    min=분 sec=초 ms=밀리초 F=층 M=미터
""")
# What a price or an amount may be given for, besides the units: 원/시간 is 시간당.
PER = {
    name: f"{name}당"
    for name in words(
        "리터 킬로 킬로미터 미터 킬로그램 톤 시간 분 초 주 인 명 개 대 회 건 박 평 장"
    )
} | table("h=시간당 hr=시간당 s=초당 일=하루 월=월 년=연")
CURRENCIES = table("₩=원 $=달러 €=유로 ¥=엔 £=파운드")

# What clings to the word before it: particles, the copula and a few suffixes, up to the word's end.
PARTICLES = words("""
    은 는 이 가 을 를 에 의 와 과 도 로 으로 서 에게 한테 까지 부터 보다 처럼 랑 나 만 밖에 마다 쯤
    씩 째 짜리 여 께 경 간 당 들 다 요 야 예요 에요 입니다 입니까 인 인데 인가 인지 일 면 고 라
    라고 라는 란 냐 니 지 죠 네 었 였 어 며 가량 급
""")
CLINGING = re.compile(rf"{either(PARTICLES)}{{1,4}}(?!\w)|여(?=[명개대곳분년만억미킬])")
