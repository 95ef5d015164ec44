import base64

import pytest


def segment(name, **fields):
    """Fields are given by their numbers, as f3="x"."""
    return "|".join([name, *(fields.get(f"f{n}", "") for n in range(1, 26))]).rstrip("|")


def message(*segments, kind="ORU^R01", sent="202403011200", patient="123^^^H^MR"):
    return "".join(
        f"{line}\r"
        for line in (rf"MSH|^~\&|ECHO|H|||{sent}||{kind}|1|P|2.5.1", f"PID|1||{patient}", *segments)
    )


def order(number, status="F", code="93306^Echo"):
    return segment("OBR", f3=number, f4=code, f7="2024022909", f25=status)


def result(value, kind="TX", name="RPT^Report", unit="", status="F"):
    return segment("OBX", f2=kind, f3=name, f5=value, f6=unit, f11=status)


def document(event, number, text, parent="", sent="202403011200"):
    return message(
        segment("TXA", f2="DI", f4="20240229", f12=number, f13=parent),
        *[result(text)] * bool(text),
        kind=f"MDM^{event}",
        sent=sent,
    )


def read(cli, arguments, keep="text"):
    return sorted(
        (r["id"], r[keep]) for r in cli(f"extract {arguments} --format jsonl --keep {keep}").records
    )


@pytest.mark.parametrize(
    ("segments", "text"),
    [
        ([result("The LVEF is"), result(""), result("25%.~Mild MR")], "The LVEF is\n\n25%.\nMild MR"),
        ([result(r"\H\LV\N\ A\T\P a^b\.br\EF 25\X25\ \F\ C:\dir 30")], "LV A&P a^b\nEF 25% | C:\\dir 30"),
        ([result("The EF is\n25%.")], "The EF is\n25%."),
        (
            [result("30", "NM", "10230-1", "%"), result("55", "NM", "R^RVEF", "%")],
            "Echo\nLVEF: 30%\nRVEF: 55%",
        ),
        ([result("^30^-^35", "SN", "E^EF", "%"), "NTE|1||Poor windows"], "Echo\nEF: 30-35%\nPoor windows"),
        ([result("30%", "ST", "LVEF")], "LVEF: 30%"),
        ([result("The EF is 80%.", status="W"), result("The EF is 30%.")], "The EF is 30%."),
        ([result(f"^TEXT^HTML^Base64^{base64.b64encode(b'<p>EF 25%').decode()}", "ED")], "<p>EF 25%"),
        ([result("^AP^PDF^Base64^JVBERg==", "ED", "PDF"), result("The EF is 30%.")], "The EF is 30%."),
    ],
)
def test_a_reports_text(cli, save, caplog, segments, text):
    save("a.hl7", message(order("E1"), *segments))
    assert read(cli, "a.hl7") == [("E1", text)]
    assert not caplog.records


@pytest.mark.parametrize("ending", ["\r", "\n", "\r\n"])
def test_a_batch_with_its_framing(cli, save, ending):
    messages = [
        message(
            order("E1"),
            result("The EF is 25%."),
            order("E2"),
            result("The EF is 35%."),
            patient="9^^^S^SS~123^^^H^MR",
        ),
        message(kind="ADT^A01"),
    ]
    batch = "FHS|^~\\&\rBHS|^~\\&\r" + "".join(f"\x0b{one}\x1c\r" for one in messages) + "BTS|2\rFTS|1\r"
    save("batch.dat", batch.replace("\r", ending))
    assert read(cli, "batch.dat", "mrn") == [("E1", "123"), ("E2", "123")]
    assert read(cli, "batch.dat", "note_date")[0] == ("E1", "202402290900")
    assert "Left out 1 HL7 message of other types" in cli("extract batch.dat").err
    save("short.hl7", batch.replace("BTS|2", "BTS|3"))
    assert "fewer messages" in cli("extract short.hl7 --skip-bad").error


@pytest.mark.parametrize("step", [1, -1])
def test_corrections_and_cancellations_in_any_order_of_files(cli, save, step):
    later = {"sent": "202403021200"}
    messages = [
        message(order("E1"), result("The EF is 53%.")),
        message(order("E1", "C"), result("The EF is 35%."), **later),
        message(order("E1", "P"), result("The EF is 50%."), sent="202403031200"),
        message(order("E1", code="1^Stress"), result("The EF is 60%.")),
        message(order("E2"), result("The EF is 10%.")),
        message(order("E2", "X"), **later),
        document("T02", "D1", "The EF is 52%."),
        document("T10", "D2", "The EF is 25%.", "D1", **later),
        document("T06", "D2", "Mild MR as well.", **later),
        document("T03", "D2", "", sent="202403031200"),
        document("T02", "D3", "The EF is 15%."),
        document("T11", "D3", "", **later),
    ]
    for number, one in enumerate(messages[::step]):
        save(f"in/{number:02}.hl7", one)
    assert read(cli, "in") == [
        ("D2", "Mild MR as well."),
        ("D2", "The EF is 25%."),
        ("E1", "The EF is 35%."),
        ("E1", "The EF is 60%."),
    ]


def test_messages_that_share_only_a_control_id_are_different_notes(cli, save):
    save("a.hl7", message(result("The EF is 25%.")) + message(result("The EF is 55%.")))
    assert len(read(cli, "a.hl7")) == 2


def test_two_hospitals_record_numbers_are_not_merged(cli, save):
    for hospital in "AB":
        save(f"in/{hospital}.hl7", message(result("EF 25%"), patient=f"123^^^{hospital}^MR"))
    assert "two assigning authorities" in cli("cohort in --skip-bad").error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (message(result("^AP^PDF^Base64^JVBERg==", "ED")), "PDF"),
        (message(result("Quillfeather | EF is 25%")), "not escaped"),
        (message(" " + result("Quillfeather")), "not a segment"),
        ("PID|1||Quillfeather\r", "not a valid HL7"),
    ],
)
def test_a_message_that_cannot_be_read_is_a_bad_row(cli, save, content, cause):
    save("a.hl7", content + message(order("E1"), result("The EF is 25%.")))
    error = cli("extract a.hl7").error
    assert "line 1" in error and cause in error and "Quillfeather" not in error
    assert read(cli, "a.hl7 --skip-bad") == [("E1", "The EF is 25%.")]
