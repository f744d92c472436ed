import time
from datetime import date, datetime

import pytest

from recognition.journal.file_names import time_in_name

TIMED = """
IMG_20241215_183012 IMG20241215183012 20241215_183012(1) 20241215T183012 IMG_20241215_183012_123
signal-2024-12-15-183012 signal-2024-12-15-18-30-12-123 signal-2024-12-15-183012_002
photo_2024-12-15_18-30-12 photo_12@15-12-2024_18-30-12 Screenshot_20241215-183012_Maps
Screenshot_2024-12-15-18-30-12-123_com.app WP_20241215_18_30_12_Pro PHOTO-2024-12-15-18-30-12
IMG_20241215183012345 DJI_20241215183012_0001_D 00100lrPORTRAIT_00100_BURST20241215183012345_COVER
KakaoTalk_20241215_183012345_01 IMG_2024_12_15_18_30_12
"""
SPACED = [
    "WhatsApp Image 2024-12-15 at 6.30.12 PM (1)",
    "Screenshot 2024-12-15 at 6.30.12\u202fp.m.",
    "Captura de pantalla 2024-12-15 a la(s) 18.30.12",
    "2024-12-15 18.30.12-1",
    "Photo Dec 15 2024, 6 30 12 PM",
    "Foto 15.12.2024, 18 30 12",
]
DATED = """
IMG-20241215-WA0001 IMG-20241215-WA101010 IMG_20241215_0001 IMG_20241215_1230 WP_20241215_001
2024-12-15 20241215 lunch_2024.12.15 15.12.2024 12-15-2024 2024年12月15日 15-dec-2024
IMG_20241215_996060 2024-12-15_DSC101010
"""
COUNTERS = """
IMG_2024 DSC01234 P1010101 1000012345 IMG_20241345 Snapchat-1734287412 received_1734287412345678
1734287412_ab12cd34ef_o 420241215_183012999_n 20241215-ab12-4cde-8f01-23456789abcd
a20241215f9e8d7c6b5a4f3e2d1c 9999999999 05-12-2024 2024121512 IMG_2012_0105_7 IMG_2010-11
"""


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([*TIMED.split(), *SPACED], datetime(2024, 12, 15, 18, 30, 12)),
        (["WhatsApp Image 2024-12-15 at 12.05.00 AM", "2024-12-15 00.05"], datetime(2024, 12, 15, 0, 5)),
        (DATED.split(), date(2024, 12, 15)),
        (COUNTERS.split(), None),
    ],
)
def test_names_as_apps_give_them(names, expected):
    assert not {name: found for name in names if (found := time_in_name(f"{name}.jpg")) != expected}


@pytest.mark.parametrize(
    "name", ["PXL_20241215_183012345.MP", "1734287412", "FB_IMG_1734287412345", "mmexport1734287412345"]
)
def test_utc_becomes_this_machines_time(name, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        found = time_in_name(f"{name}.jpg")
    time.tzset()
    assert found == datetime(2024, 12, 16, 3, 30, 12)
