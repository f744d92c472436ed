import io
import random
import struct
import subprocess
import sys
import zlib

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image, ImageCms, ImageFilter, ImageOps, PngImagePlugin

from curation.decoding import UnreadablePhotoError, decode
from curation.photos.inspection import INSPECTION, inspect_photo
from curation.photos.sanitizing import sanitize
from curation.stages import images
from tests.curation.batches import tables_of, through

SECRET = b"Acme Phone 9"


def picture(size=(120, 80)):
    coarse = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def saved(image, kind="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def segment(kind, payload):
    return bytes([0xFF, kind]) + (len(payload) + 2).to_bytes(2) + payload


def inserted(jpeg, *segments):
    return jpeg[:2] + b"".join(segments) + jpeg[2:]


def exif(turn=1):
    tags = Image.Exif()
    tags.update({0x112: turn, 0x10F: SECRET.decode()})
    tags.get_ifd(0x8825)[18] = SECRET.decode()
    return tags.tobytes()


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def swapped_profile():
    """Red and blue change places, and the header and the description name a device."""
    profile = srgb_profile().replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    profile = profile.replace("sRGB".encode("utf-16-be"), SECRET[:8])
    return profile[:48] + SECRET[:8] + profile[56:]


def distance(one, other):
    assert one.size == other.size
    return np.abs(np.asarray(one, int) - np.asarray(other, int)).mean()


def as_released(content):
    image = Image.open(io.BytesIO(sanitize(content)[0]), formats=["JPEG", "PNG"])
    return ImageOps.exif_transpose(image).convert("RGB")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("turn", range(1, 9))
def test_photos_come_upright_and_leave_their_metadata_behind(kind, turn):
    tagged = picture()
    tagged.getexif()[0x112] = turn
    upright = ImageOps.exif_transpose(tagged)
    content = saved(picture(), kind, exif=exif(turn))
    row = inspect_photo(content)
    assert (row["width"], row["height"]) == upright.size
    assert distance(decode(content), upright) < 5
    assert distance(as_released(content), upright) < 5
    assert SECRET in content
    assert SECRET not in sanitize(content)[0]


@pytest.mark.parametrize("progressive", [False, True])
def test_orientation_is_found_behind_other_segments(progressive):
    comment = segment(0xFE, b"\xff\xda" * 30_000)
    content = inserted(saved(picture(), progressive=progressive), comment, segment(0xE1, exif(6)))
    assert as_released(content).size == (80, 120)


@pytest.mark.parametrize("profile", [None, srgb_profile(), b"not a profile"], ids=["none", "srgb", "broken"])
def test_a_plain_jpeg_keeps_its_exact_pixels(profile):
    content = saved(picture(), icc_profile=profile)
    assert distance(decode(content), Image.open(io.BytesIO(content))) == 0
    assert sanitize(content) == (saved(picture()), "jpg")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF"])
def test_a_profile_gives_its_colours_and_not_its_device(kind):
    content = saved(Image.new("RGB", (80, 80), "red"), kind, icc_profile=swapped_profile())
    released = sanitize(content)[0]
    for photo in (content, released):
        assert distance(decode(photo), Image.new("RGB", (80, 80), "blue")) < 5
    assert SECRET[:8] not in released


def test_a_cmyk_jpeg_is_not_inverted():
    content = saved(picture().convert("CMYK"))
    assert distance(decode(content), picture()) < 3
    assert distance(as_released(content), decode(content)) == 0


@pytest.mark.parametrize(("white", "dtype"), [(65535, np.uint16), (4095, np.uint16), (1, np.float32)])
def test_deep_greys_are_scaled(white, dtype):
    grey = picture().convert("L")
    content = saved(Image.fromarray((np.asarray(grey) / 255 * white).astype(dtype)), "TIFF")
    assert distance(decode(content), grey.convert("RGB")) < 1


@pytest.mark.parametrize(
    ("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF"), ("RGBA", "WEBP")]
)
def test_transparency_becomes_white(mode, kind):
    image = Image.new("RGBA", (80, 80))
    image.paste("black", (0, 0, 40, 80))
    content = saved(image.convert(mode), kind)
    for shown in (decode(content), as_released(content)):
        assert max(shown.getpixel((5, 5))) < 5
        assert min(shown.getpixel((75, 5))) > 250


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "MPO"])
def test_only_the_first_frame_is_used(kind):
    content = saved(picture(), kind, save_all=True, append_images=[ImageOps.invert(picture())])
    assert distance(decode(content), picture()) < 8
    assert getattr(Image.open(io.BytesIO(sanitize(content)[0])), "n_frames", 1) == 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "broken",
    [
        segment(0xE1, b"Exif\0\0rubbish"),
        segment(0xE1, exif()[:30]),
        segment(0xE1, exif(99)),
        segment(0xE2, b"ICC_PROFILE\0"),
        segment(0xE2, b"MPF\0rubbish"),
    ],
)
def test_broken_metadata_does_not_lose_the_photo(broken):
    plain = saved(picture())
    assert distance(decode(inserted(plain, broken)), decode(plain)) == 0
    assert sanitize(inserted(plain, broken))[0] == plain


def test_pillow_prints_no_warnings():
    script = "import sys; from curation.decoding import decode; decode(sys.stdin.buffer.read())"
    content = inserted(saved(picture()), segment(0xE1, exif()[:30]))
    assert subprocess.run([sys.executable, "-c", script], input=content, capture_output=True).stderr == b""


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_loses_all_but_its_picture(options):
    plain = saved(picture(), **options)
    extras = [
        segment(0xE0, b"JFXX\0\x10" + saved(picture((8, 8)))),
        segment(0xE1, exif()),
        segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + SECRET),
        segment(0xED, b"Photoshop 3.0\0" + SECRET),
        segment(0xEB, b"Adobe" + SECRET),
    ]
    content = (
        inserted(plain[:-2], *extras) + segment(0xFE, SECRET) + plain[-2:] + b"ftypmp42" + SECRET + plain
    )
    assert sanitize(content) == (plain, "jpg")


def test_a_jpeg_that_lacks_only_its_end_marker_is_whole():
    plain = saved(picture())
    assert distance(decode(plain[:-2]), decode(plain)) == 0
    assert sanitize(plain[:-2])[0] == plain


@pytest.mark.parametrize("holder", ["xmp", "profile"])
def test_a_png_may_have_megabytes_of_metadata_up_to_a_limit(holder):
    def png(size):
        text = PngImagePlugin.PngInfo()
        if holder == "xmp":
            text.add_itxt("XML:com.adobe.xmp", SECRET.ljust(size).decode(), zip=True)
        return saved(picture(), "PNG", pnginfo=text, icc_profile=holder == "profile" and SECRET.ljust(size))

    assert sanitize(png(3 << 20)) == (saved(picture(), "PNG"), "png")
    with pytest.raises(UnreadablePhotoError, match="over 64 MB of metadata") as refusal:
        decode(png(65 << 20))
    assert refusal.value.reason == "too_large"


def test_a_png_loses_its_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", SECRET.decode())
    assert sanitize(saved(picture(), "PNG", pnginfo=text) + SECRET) == (saved(picture(), "PNG"), "png")


def test_only_lossy_files_become_jpeg():
    assert {sanitize(saved(picture(), kind))[1] for kind in ("WEBP", "AVIF", "HEIF")} == {"jpg"}
    assert distance(as_released(saved(picture(), "WEBP", lossless=True)), picture()) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "BMP"])
def test_a_cut_file_is_truncated(kind):
    content = saved(picture(), kind)
    assert inspect_photo(content[: len(content) * 3 // 4])["reason"] == "truncated"


@pytest.mark.parametrize("content", [b"", b"<html>", saved(picture(), "EPS")], ids=["empty", "page", "eps"])
def test_other_files_are_not_opened(content):
    with pytest.raises(UnreadablePhotoError, match="not a known photo format"):
        decode(content)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("side", "reason"), [(8_900, "truncated"), (9_000, "too_large"), (60_000, "too_large")]
)
def test_the_pixel_limit_is_read_from_the_header(side, reason):
    png = saved(picture(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    assert inspect_photo(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:44])["reason"] == reason


def test_a_shrunken_decode_still_records_the_full_size():
    content = saved(picture((1601, 1200)), exif=exif(6))
    assert decode(content, at_least=300).size == (300, 401)
    row = inspect_photo(content)
    assert (row["width"], row["height"]) == (1200, 1601)


def test_small_and_blank_photos_keep_their_measures():
    small = inspect_photo(saved(picture((200, 63))))
    assert small["height"] == 63 and small["sharpness"] > 0
    assert "reason" not in inspect_photo(saved(picture((64, 64))))
    blank = inspect_photo(saved(Image.new("RGB", (99, 99), "white")))
    assert (blank["reason"], blank["brightness"], blank["sharpness"]) == ("blank", 1, 0)


@pytest.mark.parametrize("floor", [0, 243])
def test_dark_and_pale_photos_are_not_blank(floor):
    assert "reason" not in inspect_photo(saved(picture().point(lambda level: floor + level // 20)))


def test_the_stage_rejects_and_measures(monkeypatch):
    files = {"good": saved(picture()), "tiny": saved(picture((30, 20))), "page": b"<html>"}
    rows = [
        {"photo_id": name, **dict.fromkeys(INSPECTION.schema.names), **inspect_photo(content)}
        for name, content in files.items()
    ]
    monkeypatch.setattr(images, "inspect_and_describe", lambda *_: pa.Table.from_pylist(rows))
    tables, reasons = through(tables_of({"cafe/Soup": list(files)}), images.run, keep=["tiny"])
    assert reasons == {"cafe/Soup/page": "undecodable"}
    assert list(tables["photos"]["width"]) == [120, 30]
    assert (tables["photos"][["sharpness", "brightness"]] > 0).all(axis=None)


def test_sharpness_follows_blur_and_not_size():
    detail = Image.fromarray(np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8))
    large = detail.resize((1600, 1200), Image.Resampling.BICUBIC)
    full, quarter, blurred = (
        inspect_photo(saved(image, quality=90))["sharpness"]
        for image in (large, large.resize((400, 300)), large.filter(ImageFilter.BoxBlur(25)))
    )
    assert quarter == pytest.approx(full, rel=0.15)
    assert blurred < full / 5


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP"])
def test_whatever_damaged_file_is_kept_can_be_released(kind):
    chance, kept = random.Random(kind), 0
    original = saved(picture(), kind, exif=exif(6), icc_profile=swapped_profile())
    for _ in range(300 if kind == "JPEG" else 30):
        content = bytearray(original)
        content[chance.randrange(min(len(content), 1500))] = chance.choice([0, 255, chance.randrange(256)])
        row = inspect_photo(bytes(content))
        if "width" in row:
            kept += 1
            assert as_released(bytes(content)).size == (row["width"], row["height"])
    assert kept


def test_real_photos_lose_their_location_and_device(shared):
    files = [*(shared / "images/gps").glob("DSCN*"), shared / "images/formats/iphone_13_pro_max.HEIC"]
    for file in files:
        tags = Image.open(file).getexif()
        released = sanitize(file.read_bytes())[0]
        gps = tags.get_ifd(0x8825)
        coordinates = [
            struct.pack(order + "6I", *(n for part in gps[tag] for n in (part.numerator, part.denominator)))
            for tag in {2, 4} & set(gps)
            for order in "<>"
        ]
        assert sum(secret in file.read_bytes() for secret in coordinates) == (
            2 if file.suffix == ".jpg" else 0
        )
        for secret in (*coordinates, tags[0x10F].encode(), tags[0x110].encode()):
            assert secret not in released
        assert [name for name, _ in Image.open(io.BytesIO(released)).applist] in ([], ["APP0"])
