from dataclasses import astuple

import pytest

from focuscrawl.clean import parse_salary

# text | language | min max currency period months, with - for None
TABLE = """
9千-1.4万·13薪 | zh | 9000 14000 CNY month 13
15-25K·13薪 | | 15000 25000 CNY month 13
1万5-2万 | zh | 15000 20000 CNY month
年薪18-24w | zh | 180000 240000 CNY year
40-60万 | zh | 400000 600000 CNY
２００－３００元／天 | zh | 200 300 CNY day
2000-5000元/次 | zh | 2000 5000 CNY
3千以下/月 | zh | - 3000 CNY month
時薪190元以上 | zh-TW | 190 - TWD hour
月給25万円～35万円 | ja | 250000 350000 JPY month
時給1,200円～ | ja | 1200 - JPY hour
연봉 3,000만원 이상 | ko | 30000000 - KRW year
£32 - £38k | en | 32000 38000 GBP
£30-40,000 per annum + 10% bonus | en | 30000 40000 GBP year
Band 5 £28,100 to £34,200 pa | en | 28100 34200 GBP year
£21,000 - £25,000 £21,000 to £25,000 a year | en | 21000 25000 GBP year
£12.50 per hour, 37.5 hours per week | en | 12.5 12.5 GBP hour
£28,000, 37.5 hours per week | en | 28000 28000 GBP
£450 - £500 p/d outside IR35 | en | 450 500 GBP day
£50,000+ | en | 50000 - GBP
£50,000 + benefits | en | 50000 50000 GBP
$120,000.00/yr - $150,000.00/yr | en | 120000 150000 - year
$70k - $80k + 11% super | en-AU | 70000 80000 AUD
Between US$40 and US$55 an hour | en | 40 55 USD hour
Up to S$6,000 monthly | en | - 6000 SGD month
RM 3,000 – RM 4,500 per month | en | 3000 4500 MYR month
R25 000 - R30 000 pm | en | 25000 30000 ZAR month
₦150,000 - ₦250,000 | en | 150000 250000 NGN
₹4.5L - ₹7L/yr | en | 450000 700000 INR year
6-9 LPA | en | 600000 900000 - year
Rp 5.000.000 - Rp 7.000.000 per bulan | id | 5000000 7000000 IDR month
10 - 15 triệu VND | vi | 10000000 15000000 VND
ab 2.500,- € brutto/Monat | de | 2500 - EUR month
CHF 90'000 - 110'000 pro Jahr | de | 90000 110000 CHF year
Mensuel de 1800,00 Euros à 2100,00 Euros sur 12 mois | fr | 1800 2100 EUR month 12
40-45 k€ brut annuel | fr | 40000 45000 EUR year
€ 3.100 tot € 4.200 bruto per maand | nl | 3100 4200 EUR month
24.000€ - 30.000€ Bruto/año | es | 24000 30000 EUR year
De R$ 2.001,00 a R$ 3.000,00 por mês | pt | 2001 3000 BRL month
RAL 28.000 - 32.000 € | it | 28000 32000 EUR year
30 - 40 tis. Kč | cs | 30000 40000 CZK
400-550 €⁄j | fr | 400 550 EUR day
Od 1 400 EUR/mesiac | sk | 1400 - EUR month
12 000–16 000 zł brutto / mies. | pl | 12000 16000 PLN month
от 80 000 до 120 000 руб. на руки | ru | 80000 120000 RUB
35 000 kr/mån | sv | 35000 35000 SEK month
Aylık 30.000 TL | tr | 30000 30000 TRY month
"""


@pytest.mark.parametrize("row", TABLE.strip().splitlines())
def test_pay(row):
    text, lang, wanted = (part.strip() for part in row.split("|"))
    got = astuple(parse_salary(text, lang or None))
    assert " ".join("-" if one is None else str(one) for one in got).rstrip(" -") == wanted


@pytest.mark.parametrize(
    "text",
    [
        *("", "面议", "Negotiable", "Band 8b", "TV-L E13", "Grade 6-7", "£0 - £0", "GS-12"),
        *("Austin, TX 78701", "London EC2A 4NE", "Competitive + 401k", "20 hours per week"),
        *("Teachers' scale plus £2,000 - £4,000", "Competitive + 25 days holiday", "2025/2026"),
    ],
)
def test_no_pay(text):
    assert parse_salary(text, "en") is None
