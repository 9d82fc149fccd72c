"""Rule tables: sheets as people save them, the diff of a second import, and the CSV export."""

import csv
import io
import re

import pytest

from stillso import Memory, StillsoError
from support import Clock, refused

CLEAN = "subject,attribute,value,valid_from\norders,limit,1250.5,2026-01-24\nMüller,terms,net 30,2026-02-03\n"
SAVED = [
    "\ufeffRules 2026;;;\r\n;;;\r\nSubject;Attribute;Value;Valid From\r\n"
    "orders;limit;1.250,50;24.01.2026\r\nMüller;terms;net 30;03.02.2026\r\n;;;\r\n",
    'sep=,\nSUBJECT,ATTRIBUTE,VALUE,VALID-FROM\norders,limit,"1,250.50",1/24/2026\nMüller,terms,net 30,2/3/2026',
    "validFrom\tvalue\tattribute\tsubject\r24 Jan 2026\t1250,5\tlimit\t orders \r"
    "February 3, 2026\tnet 30\tterms\tMüller\r",
]


@pytest.fixture
def clock():
    return Clock("2026-03-01")


@pytest.fixture
def memory(clock):
    with Memory.open(clock=clock) as memory:
        yield memory


def load(memory, text, **options):
    return memory.import_lines([text], **{"source": "rules", **options})


@pytest.mark.parametrize("text", SAVED)
def test_a_saved_sheet_reads_like_a_clean_one(memory, text):
    load(memory, CLEAN)
    assert [row.action for row in load(memory, text).diff] == ["confirm", "confirm"]
    assert memory.check("orders", "limit").value == 1250.5


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("19", 19),
        ("5,5", 5.5),
        ("-0.25", -0.25),
        ("TRUE", True),
        ("24.01.2026", "2026-01-24"),
        ("'19", "19"),
        *[(text, text) for text in ["007", "+49 30 1234", "10.0.0.1", "19%", "12345678901234567890", "no"]],
    ],
)
def test_a_value_gets_its_plain_type(memory, cell, value):
    load(memory, f"subject;attribute;value\na;b;{cell}")
    found = memory.check("a", "b").value
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("row", "path", "help", "option"),
    [
        ("a;b;1;03/04/2025", "line 2, column Valid From", "--date-order", {"date_order": "mdy"}),
        ("a;b;1;03.04.25", "line 2, column Valid From", "--date-order", {"date_order": "dmy"}),
        ("a;b;1,234;", "line 2, column Value", "--decimal", {"decimal": "comma"}),
    ],
)
def test_an_ambiguous_cell_is_named_with_the_flag_that_settles_it(memory, row, path, help, option):
    text = f"Subject;Attribute;Value;Valid From\n{row}"
    with refused("invalid") as caught:
        load(memory, text)
    assert (caught.value.path, help in caught.value.help) == (path, True)
    assert load(memory, text, **option).added == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("subject,attribute,value\n", "no rows"),
        ("subject,value\na,1", "no column `attribute`"),
        ("subject,attribute,value,valid_form\na,b,1,2026", "valid_form"),
        ("subject,attribute,value\na,b,1,5\nc,d,2", "4 cells"),
        ('subject,attribute,value\na,b,"open\nc,d,2', "never closed"),
        ("subject,attribute,value,valid_from\na,b,1,31.02.2026", "not a real date"),
        ("subject,attribute,value\n\na,b,1\na,b,2", "same key as line 3"),
        ("subject,attribute,value\norders,limit,", "value"),
        ("subject,attribute,value\norders,limit,#REF!", "spreadsheet's error"),
    ],
)
def test_a_broken_sheet_is_refused_and_ends_no_rule(memory, text, cause):
    load(memory, CLEAN)
    with refused("invalid", cause):
        load(memory, text)
    assert memory.check("orders", "limit").value == 1250.5


def test_saving_the_sheet_again_gives_a_diff(memory, clock):
    load(memory, "subject,attribute,value\na,x,1\nb,x,2\nc,x,3")
    load(memory, "subject,attribute,value\nother,x,9", source="another table")
    clock.advance(days=1)
    for dry_run in [True, False]:
        assert memory.check("b", "x").value == 2
        done = load(memory, "subject,attribute,value\na,x,1\nb,x,20\nd,x,4", dry_run=dry_run)
        diff = [(row.action, row.subject, row.before, row.after) for row in done.diff]
        assert diff == [("confirm", "a", 1, 1), ("revise", "b", 2, 20), ("add", "d", None, 4), ("end", "c", 3, None)]
    assert [memory.check(subject, "x").value for subject in ["a", "b", "c", "d", "other"]] == [1, 20, None, 4, 9]


def test_a_table_from_someone_who_is_no_authority_is_one_proposal(memory):
    memory.set_policy(owners=["person:iris"])
    done = load(memory.view("person:sam"), CLEAN)
    assert (done.proposed, memory.check("orders", "limit").status) == (2, "unknown")
    memory.view("person:iris").approve(done.draft)
    assert memory.check("orders", "limit").value == 1250.5


def test_an_export_holds_no_formula_and_reads_back_unchanged(memory):
    values = [
        "=1+1",
        "+A1",
        "-A1",
        "@SUM(A1)",
        "\t=1",
        "a;=1",
        "a\n=1",
        "'=1",
        "#N/A",
        '"=1"',
        "19",
        "1,234",
        "true",
        -5,
        1.234,
    ]
    rows = [{"subject": f"={index}", "attribute": "@b", "value": value} for index, value in enumerate(values)]
    memory.sync(source="rules", records=rows)
    text = memory.export_csv(source="rules").text
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
        assert [cell for cell in cells if re.match(r"\s*[=+@-]", cell) and cell != "-5"] == []
    assert [row.action for row in memory.import_lines([text]).diff] == ["confirm"] * len(values)


def table(memory, text, source="terms", **options):
    return memory.import_lines(text.splitlines(), source=source, **options)


def test_columns_maps_a_companys_own_titles(memory):
    text = "Terms 2026;;;;;\nPolicy area;Setting;Value;New value;Gültig ab;Score\nreturns;days;30;14;01.02.2025;3"
    columns = {"policy area": "subject", "Setting": "attribute", "New Value": "value", "Gültig ab": "valid_from"}
    table(memory, text, columns={**columns, "Score": "metadata"})
    (rule,) = memory.list().records
    assert (rule.subject, rule.attribute, rule.value, rule.valid_from.month) == ("returns", "days", 14, 2)
    assert rule.metadata == {"Value": "30", "Score": "3"}


def test_a_wide_table_gives_a_rule_for_each_cell(memory):
    columns = {"Product": "subject", "Price ($)": "value", "Price (€)": "value"}
    assert table(memory, "Product,Price ($),Price (€)\nkettle,30,28\nsofa,900,", columns=columns).added == 3
    done = table(memory, "Product,Price ($),Price (€)\nkettle,30,\nsofa,950,", columns=columns)
    assert (done.unchanged, done.revised, done.ended) == (1, 1, 1)
    assert memory.check("sofa", "price ($)").value == 950
    for row, path in ("Total,980,28", "line 3"), ("sofa,950,#REF!", "line 3, column Price (€)"):
        with pytest.raises(StillsoError) as raised:
            table(memory, f"Product,Price ($),Price (€)\nkettle,30,28\n{row}", columns=columns)
        assert raised.value.path == path


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (None, "map them with `columns`"),
        ({"subject": "Product"}, "your name comes first"),
        ({"Product": "subjet"}, "did you mean `subject`"),
        ({"Prodcut": "subject", "Days": "value"}, "did you mean `Product`"),
        ({"Product": "subject", "Days": "subject"}, "two columns named `subject`"),
        ({"Product": "subject"}, "no column `attribute`"),
    ],
)
def test_a_wrong_mapping_is_refused_with_its_cause(memory, columns, cause):
    with pytest.raises(StillsoError) as raised:
        table(memory, "Product,Days\nkettle,30", columns=columns)
    assert cause in f"{raised.value.message} {raised.value.help}"


def test_a_second_table_tells_of_its_conflicts_in_a_dry_run_too(memory):
    old = table(memory, "subject,attribute,value\nreturns,days,30").diff[0].id
    for dry_run in True, False:
        done = table(memory, "subject,attribute,value\nreturns,days,14", "terms-2027", dry_run=dry_run)
        assert (done.conflicts, done.diff[0].before, done.diff[0].conflicts) == (1, 30, [old])
        assert "In conflict: 1." in done.message
        assert memory.check("returns", "days").status == ("current" if dry_run else "conflicted")
    line = '{"subject": "returns", "attribute": "days", "value": 7, "held_at": "2026-01-01"}'
    assert memory.import_lines([line]).conflicts == 1
