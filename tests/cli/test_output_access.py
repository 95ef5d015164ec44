"""Who can read an output."""

import os

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no file modes")


@pytest.fixture(autouse=True)
def umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def group():
    groups = [4242] if os.geteuid() == 0 else [one for one in os.getgroups() if one != os.getegid()]
    return groups[0] if groups else pytest.skip("needs a second group")


def made(cli, inputs, stdin=b""):
    assert cli(f"extract {inputs} -o out.csv", stdin).code == 0
    return os.stat("out.csv").st_mode & 0o777, os.stat("out.csv").st_gid


@pytest.mark.parametrize(
    ("files", "folder", "output"),
    [
        ((0o644, 0o664), 0o755, 0o644),
        ((0o644, 0o640), 0o755, 0o640),
        ((0o600, 0o644), 0o755, 0o600),
        ((0o644, 0o644), 0o700, 0o600),
    ],
)
def test_an_output_is_as_private_as_its_most_private_input(cli, save, files, folder, output):
    for number, mode in enumerate(files):
        save(f"in/{number}.txt", "LVEF 35%.").chmod(mode)
    os.chmod("in", folder)
    assert made(cli, "in")[0] == output


def test_a_pipes_output_is_private_though_it_replaces_an_open_one(cli, save):
    save("out.csv", "earlier")
    assert made(cli, "-", b"LVEF 35%.")[0] == 0o600


def test_an_output_is_shared_with_its_inputs_group_and_no_other(cli, save, group):
    for name in ("a.txt", "b.txt"):
        save(name, "LVEF 35%.").chmod(0o640)
    os.chown("a.txt", -1, group)
    assert made(cli, "a.txt") == (0o640, group)
    assert made(cli, "b.txt") == (0o600, group)
    os.remove("out.csv")
    assert made(cli, "a.txt b.txt")[0] == 0o600


def test_a_replaced_output_keeps_its_group(cli, save, group):
    save("a.txt", "LVEF 35%.")
    save("out.csv", "earlier").chmod(0o660)
    os.chown("out.csv", -1, group)
    assert made(cli, "a.txt") == (0o660, group)


def test_a_read_only_output_is_refused(cli, save):
    save("a.txt", "LVEF 35%.")
    (earlier := save("out.csv", "earlier")).chmod(0o444)
    assert "read-only" in cli("extract a.txt -o out.csv").error
    assert earlier.read_text() == "earlier"


def test_an_index_is_an_input_too(cli, save):
    save("notes.csv", "patient_id,note_date,text\np,25/03/2021,LVEF 35%.\n")
    save("index.csv", "patient_id,index_date\np,04/03/2021\nq,12/25/2021\n").chmod(0o600)
    assert cli("cohort notes.csv --index index.csv --format csv").rows[0]["index_date"] == "2021-04-03"
    assert cli("cohort notes.csv --index index.csv -o out.csv").code == 0
    assert os.stat("out.csv").st_mode & 0o077 == 0
