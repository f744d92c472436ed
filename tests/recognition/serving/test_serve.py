import io
import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from menuset.errors import UserError
from recognition.cli import app
from recognition.prediction import texts
from recognition.serving import limits
from recognition.serving.menu_reading import MenuFile, ReaderProcesses
from tests.helpers import run, write
from tests.recognition.geotags import geotag, tagged
from tests.recognition.served import ask, plain, serving

DISHES = [{"id": 7, "dish": "Red curry", "section": "Mains", "description": "Hot"}, {"id": 8, "dish": "Phở"}]
PAGE = '<html><script type="application/ld+json">{}</script></html>'.format(
    json.dumps(
        {"@type": "Menu", "hasMenuItem": [{"@type": "MenuItem", "name": n} for n in ("Red tea", "Pie")]}
    )
)


def workbook():
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Secret sheet")):
        for row in (["dish", "section"], ["Red secret", "Mains"], ["Pie", "Sweets"]):
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def printed(photo, *flags):
    result = CliRunner().invoke(app, ["predict", str(write("lunch.png", photo)), "--json", *flags])
    assert result.exit_code == 0, result.exception
    return result.stdout.strip()


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never came about")


@contextmanager
def encoder_held(client):
    """Texts with the word "slow" wait until the block ends."""
    toy = type(client.service.encoder.instance).embed_texts.__globals__
    toy["is_waiting"].clear()
    toy["go_on"].clear()
    try:
        yield toy["is_waiting"]
    finally:
        toy["go_on"].set()


@contextmanager
def begun(client, length, body=b""):
    """A request whose body stops early."""
    head = "POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(f"{head}{length}\r\n\r\n".encode() + body)
        yield connection


@pytest.mark.parametrize(
    "fields",
    [{}, {"top": "2"}, {"restaurant": "harb"}, {"at": "50,8"}, {"at": "51,8"}, {"at": "-10,10"}],
    ids=str,
)
def test_places_are_answered_as_on_the_command_line(client, fields):
    flags = [f"--{name}={value}" for name, value in fields.items()]
    assert ask(client, **fields).text == printed(plain("red"), *flags)


def test_a_photos_own_position_and_its_plates_count(client):
    photo = tagged(geotag((50, 8)), content=plain("green", kind="JPEG"))
    answer = ask(client, photo, multi="true")
    assert answer.text == printed(photo, "--multi")
    assert answer.json()["scope"] == "nearby" and answer.json()["plates"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("menu.txt", "- Pie\n- Red rice, fried\n- 寿司"),
        ("menu.json", json.dumps(DISHES)),
        ("menu.json", '["Pie", "Red tea"]'),
        ("menu.csv", "id;dish;section\n1;Red crème;Sweets\n2;Pie;Sweets".encode("cp1252")),
        ("menu.html", PAGE),
        ("menu.xlsx", workbook()),
    ],
    ids=["list", "objects", "names", "csv", "page", "workbook"],
)
def test_menus_are_answered_as_on_the_command_line(client, name, content):
    path = write(name, content)
    answer = ask(client, menu_file=(name, path.read_bytes()))
    assert answer.text == printed(plain("red"), "--menu", name)
    assert answer.json()["ranking"][0]["dish"].startswith("Red")
    if isinstance(content, str):
        assert ask(client, menu=content).text == answer.text


def test_a_real_pdf_is_read_by_many_at_once(client, shared):
    path = shared / "menus" / "pdf" / "patio.pdf"
    copies = [path.read_bytes() + b"\n" * number for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        answers = set(pool.map(lambda copy: ask(client, menu_file=("m.pdf", copy)).text, copies))
    assert answers == {printed(plain("red"), "--menu", str(path))}


def huge_picture():
    Image.new("1", (9_000, 9_000)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        (lambda: {"photo": b"no photo"}, 422, "not a known photo format"),
        (lambda: {"photo": b""}, 422, "not a known photo format"),
        (lambda: {"photo": plain("red", (300, 300))[:-200], "menu": "Never embedded"}, 422, "ends after"),
        (lambda: {"photo": huge_picture()}, 413, "80 megapixels"),
        (lambda: {"photo": bytes(limits.MAX_PHOTO_BYTES + 1)}, 413, "25 MB"),
        (lambda: {"at": "91,0"}, 422, "not a point"),
        (lambda: {"top": "0"}, 422, "`top`"),
        (lambda: {"lat": "1"}, 422, "no field `lat`"),
        (lambda: {"restaurant": "Nowhere"}, 422, "no restaurant"),
        (lambda: {"menu": "Soup", "at": "1,2"}, 422, "leave out"),
        (lambda: {"menu": "---"}, 422, "names no dishes"),
        (lambda: {"menu": '[{"dish": '}, 422, "the menu"),
        (lambda: {"menu": "\n".join(f"Dish {n}" for n in range(5_001))}, 422, "at most 5,000"),
        (lambda: {"menu": "x" * (limits.MAX_FIELD_BYTES + 1)}, 400, "size"),
        (lambda: {"menu_file": ("m.pdf", b"%PDF-1.4 cut")}, 422, "damaged"),
    ],
)
def test_bad_requests_are_told_the_cause(client, fields, status, cause):
    answer = ask(client, **fields())
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert not client.service.texts.known(["Never embedded"])


TEXT = st.text(max_size=12)
CELL = st.recursive(
    st.none() | TEXT | st.floats() | st.integers() | st.just("\ud800"), st.lists, max_leaves=3
)
ROW = st.dictionaries(st.sampled_from(["dish", "name", "id", "section", "description"]), CELL)
FIELDS = st.one_of(
    st.fixed_dictionaries({"menu": TEXT | st.lists(ROW | TEXT, max_size=3).map(json.dumps)}),
    st.dictionaries(st.sampled_from(["restaurant", "at", "top", "multi"]), TEXT, max_size=2),
)


@settings(max_examples=60)
@given(FIELDS)
def test_with_a_good_photo_no_field_gives_a_server_error(client, fields):
    """schemathesis cannot make a photo, and so never gets this far."""
    assert ask(client, **fields).status_code in (200, 422)


def test_a_body_that_is_no_form_or_too_long_is_refused(client, monkeypatch):
    assert client.post("/predict", json={}).status_code == 415
    assert client.post("/predict", files={"menu": b"Soup"}).status_code == 422
    broken = client.post(
        "/predict", content=b"x", headers={"content-type": "multipart/form-data; boundary=b"}
    )
    assert broken.status_code == 400
    with begun(client, f"Content-Length: {limits.MAX_BODY_BYTES + 1}") as connection:
        assert b" 413 " in connection.recv(100)
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 10)
    with begun(client, "Transfer-Encoding: chunked", b"10\r\n" + bytes(16) + b"\r\n") as connection:
        assert b" 413 " in connection.recv(100)


def test_slow_uploads_hold_nothing_and_are_given_up(client, monkeypatch):
    with ExitStack() as stack:
        for _ in range(limits.MAX_REQUESTS + 1):
            stack.enter_context(begun(client, f"Content-Length: {limits.MAX_BODY_BYTES}", b"--b\r\n"))
        until(lambda: client.service.memory.used == 5 * (limits.MAX_REQUESTS + 1))
        assert ask(client).status_code == 200
    until(lambda: client.service.memory.used == 0)
    monkeypatch.setattr(limits, "PAUSE_SECONDS", 0.01)
    with begun(client, "Content-Length: 100") as connection:
        assert b" 408 " in connection.recv(100)


def test_new_menus_starve_no_photo_and_too_many_get_503(client):
    assert ask(client, menu="Known").status_code == 200
    with ThreadPoolExecutor(limits.MAX_NEW_MENUS) as pool, encoder_held(client):
        slow = [pool.submit(ask, client, menu=f"slow {n}") for n in range(limits.MAX_NEW_MENUS)]
        until(lambda: client.service.new_menus.used == limits.MAX_NEW_MENUS)
        assert ask(client, at="50,8").status_code == ask(client, menu="Known").status_code == 200
        refused = ask(client, menu="One more")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(client.service.requests, "limit", limits.MAX_NEW_MENUS)
            assert (ask(client).status_code, client.get("/health").status_code) == (503, 200)
    assert len(slow) >= 16 and {each.result().status_code for each in slow} == {200}


def test_a_long_menu_stops_when_its_client_has_gone(client):
    names = [f"slow gone {n}" for n in range(200)]
    files = {"photo": plain("red"), "menu": "\n".join(names).encode()}
    kind = {"content-type": "multipart/form-data; boundary=b"}
    body = client.build_request("POST", "/predict", files=files, headers=kind).read()
    with encoder_held(client) as is_waiting:
        with begun(client, f"Content-Length: {len(body)}", body):
            assert is_waiting.wait(60)
        client.get("/health")
    until(lambda: client.service.requests.used == 0)
    assert 0 < len(client.service.texts.known(names)) < len(names)


def test_a_reader_that_takes_too_long_is_replaced():
    readers, page = ReaderProcesses(1), MenuFile(PAGE.encode(), ".html")
    with pytest.raises(UserError, match="takes over"):
        readers.dishes(page, 0.001)
    assert len(readers.dishes(page, 120)) == 2
    readers.close()


def test_nothing_of_a_request_reaches_the_disk_or_a_log(parts, capfd, caplog):
    written, is_watching = [], []

    def watch(event, arguments):
        # Every way of writing has one of the two lowest flags.
        if is_watching and event == "open" and arguments[2] & 3 and isinstance(arguments[0], str):
            written.extend([arguments[0]] * ("__pycache__" not in arguments[0]))

    sys.addaudithook(watch)
    with serving(parts) as client:
        capfd.readouterr()  # The first start on a machine says what it embeds.
        assert ask(client, menu_file=("secret.xlsx", workbook())).status_code == 200
        is_watching.append(True)
        assert ask(client, plain("red", (1200, 1200), "BMP"), at="50.00012,8").status_code == 200
        assert ask(client, menu="Secret pie").status_code == 200
        assert ask(client, menu="Secret tart\nExplode").status_code == 500
        client.post(
            "/predict", content=b"secret", headers={"content-type": "multipart/form-data; boundary=b"}
        )
        is_watching.clear()
    log = "".join(capfd.readouterr())
    assert not written and not caplog.records
    assert len(log.splitlines()) == 1 and "RuntimeError" in log and "secret" not in log.lower()


def test_recent_texts_are_bounded_and_a_longer_menu_is_still_whole(parts, monkeypatch):
    monkeypatch.setattr(texts, "TEXTS_KEPT", 10)
    embedder, names = texts.TextEmbedder(parts.encoder), [f"dish {n}" for n in range(50)]
    assert (embedder.in_memory(names) == parts.encoder.embed_names(names).astype("float16")).all()
    assert len(embedder.known(names)) == 10


def test_other_sites_are_refused_and_a_token_is_checked(client, parts):
    for header in ({"Host": "example.org"}, {"Origin": "https://example.org"}):
        assert ask(client, headers=header).status_code == 403
    with serving(parts, "right") as guarded:
        for sent, status in (
            (b"", 401),
            (b"Bearer r\xe9", 401),
            (b"Basic right", 401),
            (b"Bearer right", 200),
        ):
            assert ask(guarded, headers={"Authorization": sent, "Host": "kitchen"}).status_code == status
        assert guarded.get("/health").json()["status"] == "ok"


def test_off_loopback_it_wants_a_token(monkeypatch):
    monkeypatch.setattr("menuset.web.serving.listen", lambda *_: pytest.fail("it listened"))
    for host in ("0.0.0.0", "", "::"):
        result = CliRunner().invoke(app, ["serve", "--host", host], env={"MENUSET_TOKEN": ""})
        assert "MENUSET_TOKEN" in str(result.exception)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--max-examples", 25, "--seed", 1, "--phases", "coverage,fuzzing"]
    run(
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{client.base_url}openapi.json",
        *options,
        cwd=tmp_path,
    )
