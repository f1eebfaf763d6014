"""Options that join the command to comparisons, checks, plots, groups and Dask."""

import json
from pathlib import Path

import pytest
from distributed import LocalCluster

import regress

MTCARS = Path(__file__).parents[2] / "data" / "mtcars.csv"


def test_several_formulas_give_the_comparison_table(command, mtcars):
    small, large = regress.fit("mpg ~ wt", mtcars), regress.fit("mpg ~ wt + hp", mtcars)
    assert command("mpg ~ wt", "mpg ~ wt + hp", MTCARS) == (0, f"{regress.compare(small, large)}\n", "")
    assert command("mpg ~ wt", "mpg ~ wt + hp", MTCARS, "--anova")[1].endswith(f"{small.anova(large)}\n")


def test_check(command, mtcars):
    check = regress.fit("mpg ~ wt", mtcars.set_axis(range(1, 33)), data_name="mtcars").check()
    assert command("mpg ~ wt", MTCARS, "--check")[1].endswith(f"{check}\n")
    assert len(json.loads(command("mpg ~ wt", MTCARS, "--check", "--format", "json")[1])["check"]) == len(
        check.to_frame()
    )


def test_plot(command, tmp_path):
    assert command("mpg ~ wt", MTCARS, "--plot", tmp_path / "a.png") == command("mpg ~ wt", MTCARS)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "ends in .png" in command("mpg ~ wt", MTCARS, "--plot", tmp_path / "a.csv")[2]
    assert "No such file" in command("mpg ~ wt", MTCARS, "--plot", tmp_path / "none" / "a.png")[2]


def test_by(command):
    status, out, err = command("mpg ~ wt", MTCARS, "--by", "CYL")
    assert (status, err) == (0, "")
    assert out.split()[:6] == ["CYL", "term", "estimate", "std.error", "statistic", "p.value"]
    assert out.splitlines()[2].split()[:3] == ["4", "wt", "-5.647025"]


def test_by_reports_a_group_that_fails(command, saved):
    path = saved("y,x,g,h\n1,1,a,u\n2,2,a,u\n4,3,a,u\nNA,1,b,u\n")
    status, out, err = command("y ~ x", path, "--by", "g,h", "--confint", "--format", "json")
    result = json.loads(out)
    assert (status, err.count("\n"), "not fitted" in err) == (0, 1, True)
    assert result["coefficients"][1]["estimate"] == pytest.approx(1.5)
    assert (result["failures"][0]["g"], result["confint"][0]["g"]) == ("b", "a")


@pytest.fixture(params=["csv", "parquet"])
def folder(request, mtcars, tmp_path):
    (tmp_path / "mtcars").mkdir()
    for part in range(4):
        getattr(mtcars[8 * part : 8 * part + 8], f"to_{request.param}")(tmp_path / "mtcars" / f"{part}.{request.param}")
    return tmp_path / "mtcars"


def test_a_folder_a_glob_and_a_list_print_what_one_file_does(command, folder):
    formula = "mpg ~ wt + factor(cyl)"
    for files in ([folder], [folder / "*"], sorted(folder.iterdir())):
        assert command(formula, *files, "--anova") == command(formula, MTCARS, "--anova")
    assert "Did you mean 'hp'" in command("mpg ~ hpp", folder)[2]


def test_scheduler(command, folder):
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        result = command("mpg ~ wt", folder, "--scheduler", cluster.scheduler_address)
    assert result[:2] == command("mpg ~ wt", MTCARS)[:2]
