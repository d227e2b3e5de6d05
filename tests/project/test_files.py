import codecs
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl import RuledslError, limits
from ruledsl.project.files import decode, read_text, write_atomically

TEXTS = ['game "Café “x”" for 2 players\n', 'game "将棋" for 2 players\r\n# 駒を進める', "név;ár\nkő;1\n"]
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
def test_unicode_is_read_with_or_without_a_mark(text, mark, encoding):
    assert decode((mark + text).encode(encoding), "f") == text


def test_anything_else_is_windows_1252():
    assert decode("Café “x” – 5 €".encode("cp1252"), "f") == "Café “x” – 5 €"


def test_one_pasted_windows_line_leaves_the_rest_as_utf_8():
    assert decode("Zoë\n".encode() + "“é”".encode("cp1252"), "f") == "Zoë\n“é”"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00", "Excel"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel or Word"),
        (b"%PDF-1.7", "PDF"),
        (b"{\\rtf1\\ansi game}", "rich text"),
        (b"\x7fELF\x02\x01\x01" + bytes(9) + bytes(range(256)), "binary"),
        (codecs.BOM_UTF16_LE + b"g\x00a", "cut off"),
    ],
)
def test_what_is_not_text_is_refused_by_its_cause(data, cause):
    with pytest.raises(RuledslError, match=f"^f .*{cause}"):
        decode(data, "f")


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.binary(max_size=40))
def test_any_bytes_give_text_that_can_be_saved_or_a_message(data):
    try:
        text = decode(data, "f")
    except RuledslError as error:
        assert str(error).startswith("f ")
    else:
        assert text.encode("utf-8").decode("utf-8") == text


def test_pipes_devices_folders_and_huge_files_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "huge").write_bytes(b"#" * (limits.FILE_BYTES + 1))
    (tmp_path / "device").symlink_to(os.devnull)
    causes = {"pipe": "a pipe", "device": "a device", ".": "a folder", "huge": "too large", "no": "no such"}
    for name, cause in causes.items():
        with pytest.raises(RuledslError, match=cause):
            read_text(tmp_path / name, name)


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "kept").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RuledslError, match="no space left"):
        write_atomically(tmp_path / "kept", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "old"}


def test_a_write_keeps_links_and_permissions(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", "né")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == "né".encode()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_write_can_refuse_to_overwrite(tmp_path):
    write_atomically(tmp_path / "once", "first", overwrite=False)
    with pytest.raises(RuledslError, match="already exists"):
        write_atomically(tmp_path / "once", "second", overwrite=False)
    assert (tmp_path / "once").read_text() == "first"


def test_a_write_never_replaces_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(RuledslError, match="a pipe"):
        write_atomically(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()
