import sys
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.knowledge.reading import isolated
from homewatt.knowledge.reading.blocks import MOST_CHARACTERS
from homewatt.knowledge.reading.files import read_document
from homewatt.knowledge.reading.passages import passages_of, split_sentences
from homewatt.knowledge.search.extracts import answering_sentences
from homewatt.shared.errors import Refusal, TooLarge
from services.knowledge.tests.library import MANUAL
from services.knowledge.tests.pdfs import Text, lines, pdf


def passages(name, content):
    content = content.encode() if isinstance(content, str) else content
    return passages_of(read_document(name, content)[1].blocks)


def test_a_pdf_keeps_its_pages_headings_title_and_date():
    _, contents = read_document("no-suffix", MANUAL)
    assert (contents.title, contents.date) == ("Dishwasher manual", date(2019, 5, 4))
    assert [(p.page, p.heading) for p in passages("m.pdf", MANUAL)] == [
        (1, "Cleaning"),
        (2, "Noise"),
    ]


def test_a_word_split_at_a_line_end_is_mended_and_a_compound_keeps_its_hyphen():
    page = lines(
        "Seal the base-", "ment, and choose off-", "peak hours. All off-peak power is cheap."
    )
    [passage] = passages("a.pdf", pdf(page))
    assert (
        passage.body == "Seal the basement, and choose off-peak hours. All off-peak power is cheap."
    )


def test_a_sentence_that_crosses_pages_stays_whole():
    file = pdf(lines("The fee is waived for"), lines("anyone over 65. Ask at the office."))
    assert [(p.page, p.body) for p in passages("a.pdf", file)] == [
        (1, "The fee is waived for anyone over 65."),
        (2, "Ask at the office."),
    ]


def test_page_numbers_running_heads_and_a_table_of_contents_are_left_out():
    contents = lines(*(f"Chapter {n} . . . . . . . . {n + 1}" for n in range(6)))
    pages = [
        [Text("Acme Power", 760), *lines(f"Rule {n} applies."), Text(str(n), 30)] for n in (2, 3, 4)
    ]
    assert [p.body for p in passages("a.pdf", pdf(contents, *pages))] == [
        f"Rule {n} applies." for n in (2, 3, 4)
    ]


def test_a_pdf_table_row_stays_whole_even_where_a_cell_wraps():
    cells = [
        *(Text("Period", 700), Text("Hours", 700, 200), Text("Price", 700, 400)),
        *(Text("Peak", 670), Text("Weekdays but not", 676, 200), Text("Holidays", 664, 200)),
        Text("$0.41", 670, 400),
        *(Text("Night", 640), Text("All others", 640, 200), Text("$0.12", 640, 400)),
    ]
    assert passages("a.pdf", pdf(cells))[0].body.splitlines() == [
        "Period: Peak; Hours: Weekdays but not Holidays; Price: $0.41",
        "Period: Night; Hours: All others; Price: $0.12",
    ]


def test_every_row_of_a_long_table_names_its_columns():
    rows = "".join(f"| Plan {n} | {n} cents. No more. |\n" for n in range(200))
    found = passages("rates.md", "| Plan | Price |\n|---|---|\n" + rows)
    assert len(found) > 3
    assert [row.strip() for p in found for row in p.sentences] == [
        f"Plan: Plan {n}; Price: {n} cents. No more." for n in range(200)
    ]


def test_html_gives_only_what_a_reader_sees():
    page = """<title>Rates</title><meta name="date" content="2026-02-03"><script>steal()</script>
    <nav>Home</nav><h2>Fees</h2><p hidden>secret</p><div style="display: none">secret</div>
    <!-- secret --><p>A <b>late</b> fee is &pound;5.<ul><li><p>Pay online.</p></li></ul>
    <table><tr><th>Season<th>Price<tr><td rowspan=2>Summer</td><td>9</td></tr>
    <tr><td>12</td></tr></table>"""
    _, contents = read_document("a.html", page.encode())
    assert (contents.title, contents.date) == ("Rates", date(2026, 2, 3))
    assert passages("a.html", page)[0].text.splitlines() == [
        "Fees",
        "A late fee is £5.",
        "• Pay online.",
        "Season: Summer; Price: 9",
        "Season: Summer; Price: 12",
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<head><title>Offers</title><p>The rebate is $500.",
        "<ul><li hidden><p>Secret<li>The rebate is $500.</ul>",
        "<ul><li hidden><ul><li>Secret<li>Secret</ul><li>The rebate is $500.</ul>",
        "<p style='display:none'>Secret<p>The rebate is $500.",
        "<table><tr hidden><td>Secret<tr><td>The rebate is $500.</table>",
        "<div hidden='until-found'>The rebate is $500.</div>",
        f"<img src='data:image/png;base64,{'QUJD' * 1_300_000}'>The rebate is $500.",
    ],
    ids=lambda page: page[:30],
)
def test_a_saved_page_loses_none_of_its_text(page):
    _, contents = read_document("offers.html", page.encode())
    assert [block.text.lstrip("• ") for block in contents.blocks] == ["The rebate is $500."]


def test_deeply_nested_html_is_read():
    assert passages("a.html", "<div>" * 3000 + "Deep text.")[0].body == "Deep text."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_is_read_however_it_was_saved(encoding):
    text = "HEATING\r\n\r\nKeep the café at 20 °C; it costs\r\n€3 a day.\r\n"
    [passage] = passages("notes.txt", text.encode(encoding))
    assert passage.text == "HEATING\nKeep the café at 20 °C; it costs €3 a day."


def test_abbreviations_and_decimals_end_no_sentence():
    text = "The U.S. Department says 1.5 kWh, e.g. Monday's. Is it so? Yes."
    assert split_sentences(text) == [text[:48], "Is it so?", "Yes."]


@pytest.mark.parametrize(
    ("name", "content", "code", "advice"),
    [
        ("scan.pdf", pdf([], []), "SCANNED_DOCUMENT", "OCR"),
        (
            "locked.pdf",
            pdf(lines("Some secret words."), locked=True),
            "ENCRYPTED_DOCUMENT",
            "password",
        ),
        ("cut.pdf", MANUAL[:200], "BROKEN_DOCUMENT", "again"),
        ("page.pdf", b"<html>Please sign in</html>", "BROKEN_DOCUMENT", "again"),
        ("empty.txt", b" \n", "EMPTY_DOCUMENT", "no text"),
        ("word.docx", b"PK\x03\x04word", "UNSUPPORTED_DOCUMENT", "Save it as a PDF"),
        ("photo.png", bytes(range(256)), "UNSUPPORTED_DOCUMENT", "Save it as a PDF"),
        ("long.txt", b"a" * (MOST_CHARACTERS + 1), "TOO_LARGE", "Split it"),
        ("long.pdf", pdf(*[[]] * 1001), "TOO_LARGE", "Split it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_next_step(name, content, code, advice):
    with pytest.raises(Refusal, match=advice) as refused:
        read_document(name, content)
    assert refused.value.code == code


@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "x", "Stop. ", "\n\n", "\n\n## "]), st.integers(1, 400))
    )
)
def test_passages_fit_the_limit_and_lose_no_text(pieces):
    text = "Start. " + "".join(piece * (1 if "\n" in piece else n) for piece, n in pieces)
    blocks = read_document("a.md", text.encode())[1].blocks
    found = passages_of(blocks)
    assert max(len(passage.text) for passage in found) <= 1200
    kept = "".join("".join(passage.body for passage in found).split())
    assert all("".join(b.text.split()) in kept for b in blocks if b.kind == "paragraph")


LEASE = """1. RENT. Pay on the first.

2. Security Deposit. It shall be returned to the tenant within thirty
(30) days.

3. REPAIRS.
(a) Landlord mends the boiler.
(b) Tenant changes filters.
"""


def test_each_clause_of_a_contract_is_a_passage():
    assert [(p.heading, p.body) for p in passages("lease.txt", LEASE)] == [
        ("1. RENT", "Pay on the first."),
        ("2. Security Deposit", "It shall be returned to the tenant within thirty (30) days."),
        ("3. REPAIRS", "(a) Landlord mends the boiler.\n(b) Tenant changes filters."),
    ]


def test_each_answer_of_a_web_page_is_a_passage_and_its_furniture_is_dropped():
    page = """<html><body><header>Pay bill</header><div role=dialog>We use cookies.</div><main>
    <details><summary>What do I earn?</summary>$50.</details><dl><dt>Who can join?<dd>All.</dl>
    <p><b>How do I leave?</b></p><p>Call.</p></main><footer>Careers</footer>"""
    assert [p.text for p in passages("faq.html", page)] == [
        "What do I earn?\n$50.",
        "Who can join?\nAll.",
        "How do I leave?\nCall.",
    ]


def test_a_header_on_two_rows_names_each_column():
    table = """<table><tr><th colspan=4>Rates<tr><th rowspan=2>Period<th colspan=2>Energy
    <th rowspan=2>Wires<tr><th>Summer<th>Winter<tr><td>Peak<td>28c<td>19c<td>4c
    <tr><td>Night<td colspan=2>5c<td>2c</table>"""
    assert passages("rates.html", table)[0].body.splitlines() == [
        "Rates",
        "Period: Peak; Energy, Summer: 28c; Energy, Winter: 19c; Wires: 4c",
        "Period: Night; Energy, Summer: 5c; Energy, Winter: 5c; Wires: 2c",
    ]


def test_a_row_that_cannot_be_labelled_is_quoted_under_its_header():
    rows = ["Period|Energy|Wires", "Summer|Winter|per kWh", "Peak|28c|19c|4c", "Night|5c|4c|2c"]
    [passage] = passages("rates.txt", "\n".join(rows))
    quoted = answering_sentences(passage.sentences, [0, 0, 0, 1])
    assert quoted.replace(" | ", "|").splitlines() == [*rows[:2], rows[3]]


def test_a_centered_cell_that_wraps_stays_in_its_row():
    head = [Text("Season", 700), Text("Months", 700, 200), Text("Super off-peak", 700, 300)]
    row = [Text("Winter", 670), Text("Oct-Apr", 670, 200), Text("11 pm", 670, 300)]
    [passage] = passages("rates.pdf", pdf([*head, Text("Hours", 688, 320), *row]))
    assert passage.body == "Season: Winter; Months: Oct-Apr; Super off-peak Hours: 11 pm"


def test_a_step_is_quoted_with_the_rest_of_its_procedure():
    steps = "1. Turn it off.\n2. Slide the filter out.\n3. Rinse it.\n4. Refit it."
    [passage] = passages("manual.txt", steps)
    assert answering_sentences(passage.sentences, [0, 1, 0, 0]) == steps


@pytest.mark.parametrize(
    ("name", "run"),
    [
        ("a.txt", " "),
        ("a.txt", "\u0301\u0323"),
        ("a.md", "<!--"),
        ("a.html", "<a "),
        ("a.html", "<nav>"),
        ("a.html", "<li> <p>"),
    ],
)
def test_a_long_run_of_one_thing_is_read(name, run):
    """Quadratic work on any of these would take minutes."""
    content = "Bleed the radiators " + run * (200_000 // len(run)) + "x"
    assert read_document(name, content.encode())[1].blocks[0].text.startswith("Bleed the")


def test_a_page_with_broken_marks_keeps_its_text():
    _, contents = read_document("a.html", b"<p>One <![ odd ]>two<![if !IE]> and R&D")
    assert [block.text for block in contents.blocks] == ["One two and R&D"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("header.txt", "a" * 500_000 + "|b|c\n" + "1|2|3\n" * 20_000),
        (
            "spans.html",
            "<table><td rowspan=999 colspan=12>" + "a " * 500_000 + "<td>b" + "<tr><td>c" * 999,
        ),
    ],
    ids=["header", "spans"],
)
def test_a_table_that_would_swell_to_gigabytes_is_refused(name, content):
    with pytest.raises(TooLarge, match="over the limit"):
        read_document(name, content.encode())


def test_a_file_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(isolated, "MOST_SECONDS", 0.01)
    with pytest.raises(TooLarge, match="too much time or memory"):
        isolated.read_within_limits("a.md", b"- a\n" * 100_000)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
def test_a_file_that_takes_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(isolated, "MOST_MEMORY_BYTES", 80_000_000)
    with pytest.raises(TooLarge, match="too much time or memory"):
        isolated.read_within_limits("a.md", b"- a\n" * 400_000)
