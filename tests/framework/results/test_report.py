import re
import shutil
import warnings

import attrs
import matplotlib
import pandas as pd
import pytest
from matplotlib import font_manager

import fastslow as fs
from fastslow.results.plotting import draw, image
from fastslow.results.report import notebook_html, report_html


def test_a_notebook_shows_labels_as_text(result):
    html = notebook_html(result)
    assert "<script>" not in html
    assert "&lt;script&gt;" in html
    assert "Read 1,200 responses, used 1,000" in html


def test_a_long_table_says_what_is_not_shown(result):
    long = attrs.evolve(result, table=pd.DataFrame({"p": range(3000)}), ledger=None)
    assert "2,000 more rows" in report_html(long)
    assert "2,940 more rows" in notebook_html(long)


def test_the_report_in_a_browser(result, labels, tmp_path):
    api = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    report = tmp_path / "report.html"
    result.save(report)
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.set_viewport_size({"width": 400, "height": 700})
        page.goto(report.as_uri())

        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
        assert not complaints
        assert page.locator("script").count() == 0
        assert page.inner_text("h1 + p") == result.conclusion
        assert page.locator("h2").all_inner_texts() == [
            "Figures",
            "Tables",
            "What was left out",
            "Methods",
            "References",
            "Options and versions",
        ]
        assert page.evaluate("document.images[0].naturalWidth") > 500
        assert page.locator("td:first-child").all_text_contents()[:5] == labels
        assert page.locator("#ledger td.number").all_inner_texts() == ["1,200", "200", "1,000"]
        assert result.ledger.checksum in page.inner_text("dl")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_headings_are_words_and_no_p_is_0():
    table = fs.PairTable(fs.example().counts.reshape(4, 4) * 1000)
    result = fs.compare(table)
    assert result.table["p"].min() == 0
    page = report_html(result)
    assert "<1e-300" in str(result) and "&lt;1e-300" in page
    headings = set(re.findall(r"<th[^>]*>(.*?)</th>", page))
    assert {"Source of p", "Standard error", "AIC", "Item 1", "cim"} <= headings
    assert not [name for name in headings if "_" in name]


def test_ticks_are_plain_whatever_the_users_settings():
    def drawer(figure):
        axes = figure.add_subplot(yscale="log")
        axes.plot([0, 1e7], [0.1, 1000])

    with matplotlib.rc_context({"axes.formatter.use_mathtext": True, "text.usetex": True}):
        figure = draw(drawer)
        image(figure, "png", 50)
    texts = [text.get_text() for text in figure.findobj(matplotlib.text.Text)]
    assert "100" in texts and not [text for text in texts if "$" in text]


def test_a_label_in_another_script_gets_a_font_that_has_it():
    if not [font for font in font_manager.fontManager.ttflist if "CJK" in font.name]:
        pytest.skip("needs a Chinese font")
    figure = draw(lambda figure: figure.add_subplot().bar(["題一", "b"], [1, 2]))
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each missing letter.
        assert image(figure, "png", 50)
