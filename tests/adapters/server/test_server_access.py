import socket
import ssl

import pytest
from websockets.exceptions import InvalidStatus

from malgil.adapters.server.access import Access
from malgil.adapters.server.server import Sockets
from malgil.adapters.server.settings import Limits, Settings
from malgil.pipeline.errors import InputError


@pytest.fixture
def token_file(tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfs3cret\r\n")
    return tmp_path / "token"


def status_of(server, *arguments, **options):
    try:
        server.connect(*arguments, **options)
    except InvalidStatus as refused:
        return refused.response.status_code
    return 101


def test_only_our_page_and_listed_sites_may_connect(serve):
    server = serve(origin=("https://App.example:443/",))
    allowed = [None, f"http://127.0.0.1:{server.port}", "https://app.example"]
    foreign = ["https://other.example", "http://app.example", "http://127.0.0.1:1", "null"]
    assert [status_of(server, origin=origin) for origin in allowed] == [101] * 3
    assert [status_of(server, origin=origin) for origin in foreign] == [403] * 4
    assert server.http("/model/parse", '{"text": "a"}', Origin=foreign[0]).status == 403


def test_a_site_that_points_its_name_at_us_is_still_foreign(server):
    names = {
        "Host": f"other.example:{server.port}",
        "Origin": f"http://other.example:{server.port}",
    }
    assert server.http("/model/parse", '{"text": "a"}', **names).status == 403


def test_a_token_guards_all_but_health_and_the_page(serve, token_file):
    server = serve(token_file=token_file)
    assert [status_of(server, query) for query in ("", "?token=%ED%95%9C")] == [401, 401]
    assert status_of(server, "?token=s3cret") == 101
    assert status_of(server, additional_headers={"Authorization": "Bearer s3cret"}) == 101
    statuses = [server.http(path).status for path in ("/metrics", "/info", "/healthz", "/")]
    assert statuses == [401, 401, 200, 200]
    assert server.http("/model/parse", '{"text": "a"}').status == 401
    assert server.http("/model/parse?token=s3cret", '{"text": "a"}').status == 200


def test_the_token_may_come_from_the_environment(serve, monkeypatch):
    monkeypatch.setenv("MALGIL_TOKEN", "s3cret")
    server = serve()
    assert [status_of(server, query) for query in ("", "?token=s3cret")] == [401, 101]
    monkeypatch.setenv("MALGIL_TOKEN", " ")
    with pytest.raises(InputError, match="MALGIL_TOKEN: the token must be"):
        serve()


def test_the_command_will_not_listen_beyond_loopback_unguarded(malgil, monkeypatch):
    monkeypatch.delenv("MALGIL_TOKEN", raising=False)
    done = malgil("serve", "--host", "0.0.0.0", "--port", 0, check=False, timeout=120)
    assert done.returncode == 1
    assert "set MALGIL_TOKEN or --token-file, or give --no-auth" in done.stderr


def test_a_token_does_not_open_wyoming(token_file):
    settings = Settings(port=0, token_file=token_file, wyoming_host="0.0.0.0", wyoming_port=0)
    with pytest.raises(InputError, match="Wyoming has no tokens"):
        Sockets.bind(settings, Access(settings))


def test_a_port_in_use_is_named(serve, server):
    with pytest.raises(InputError, match=rf"cannot listen on 127.0.0.1, port {server.port}"):
        serve(port=server.port)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Settings(port=70000), "--port 70000"),
        (lambda: Settings(workers=0), "--workers 0"),
        (lambda: Settings(tls_key="key.pem"), "needs --tls-cert"),
        (lambda: Limits(max_rate=0), "--max-rate 0"),
        (lambda: Access(Settings(origin=("example.com",))), "give a scheme and a host"),
        (lambda: Access(Settings(tls_cert="missing.pem")), "missing.pem: no PEM certificate"),
    ],
)
def test_wrong_settings_name_their_option(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_tls(serve, tmp_path):
    authority = pytest.importorskip("trustme").CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    server = serve(tls_cert=tmp_path / "pem")
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    wire = server.connect(url=server.url.replace("ws:", "wss:"), ssl=trust)
    assert wire.ask("secure")["text"] == "secure"


def test_pages_and_methods(server):
    page = server.http("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert server.http("/", method="HEAD").headers["Content-Length"] == str(len(page.text.encode()))
    assert server.http("/../settings.py").status == 404
    assert server.http("/model/parse").headers["Allow"] == "POST"
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(b"not http\r\n\r\n")
        assert raw.recv(100).startswith(b"HTTP/1.1 400")
