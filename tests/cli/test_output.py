import pytest

from cli.output import print_table

ROWS = [("猫と犬", 0.5, "[b]x[/b]"), ("é", "", "a\tb"), ("", 1234567.25, "😀")]


@pytest.mark.parametrize("headers", [("label", "score", "box"), ("a long heading", "", "x")])
def test_rows_are_laid_out_as_rich_does_those_of_a_table_that_it_must_fold(capsys, headers):
    print_table(headers, ROWS)
    plain = capsys.readouterr().out.splitlines()
    print_table(headers, [*ROWS, ("a\nb", "", "")])
    folded = capsys.readouterr().out.splitlines()
    assert plain == folded[:-2] and [line.strip() for line in folded[-2:]] == ["a", "b"]
