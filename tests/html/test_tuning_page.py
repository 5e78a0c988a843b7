from racers import RACE_FLAGS, write_racer

import arena


def test_the_report_draws_each_params_path_and_keeps_names_as_text(here, page, command):
    write_racer(here, start="assert not 2 < params['x'] < 2.3, 'private words'")
    odd = "<img src=x onerror=alert(1)>"
    (here / "racer.py").write_text((here / "racer.py").read_text("utf-8").replace("unused", odd))
    params = {"x": (0.0, 10.0), odd: (0.0, 1.0)}
    result = arena.tune(
        "tron", here / "racer.py", params=params, games=160, map=RACE_FLAGS[1], out="out", progress=False
    )
    page.goto((here / "out/report.html").as_uri())
    assert page.locator("#paths h4").all_inner_texts() == [odd, "x"]
    heights = [
        float(point.split(",")[1]) for point in page.get_attribute("#path-1 polyline", "points").split()
    ]
    assert len(heights) == 65
    assert min(heights) < heights[0] - 20
    assert str(result.params["x"]) in page.inner_text("#result")
    assert "private words" in page.inner_text("#faults")

    command("view", "out", "--export", "site")
    published = (here / "site/index.html").read_text("utf-8")
    assert "polyline" in published
    assert "private words" not in published
    assert str(here) not in published
