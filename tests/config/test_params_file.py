import pytest

from arena.config.document import Document
from arena.config.params_file import ParamsFile
from arena.config.settings import BotFile
from arena.errors import InputError

NEW = {"risk": 2.5, "depth": 3}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "command:  './a'  # b\nparams:\n    risk: 1   # bold\n    name: no\n\n# End\nbuild: c\n",
            "command:  './a'  # b\nparams:\n    risk: 2.5   # bold\n    name: no\n    depth: 3\n\n# End\nbuild: c\n",
        ),
        ("Params: { depth: 007, a: [1] }  # é\n", "Params: { depth: 3, a: [1], risk: 2.5 }  # é\n"),
        ("params: {}", "params: {risk: 2.5, depth: 3}"),
        ("params:  # none yet\nbuild: make\n", "params: {risk: 2.5, depth: 3}  # none yet\nbuild: make\n"),
        (
            "params:\n  risk:\n  files:\n  - a  # b\n",
            "params:\n  risk: 2.5\n  files:\n  - a  # b\n  depth: 3\n",
        ),
        ("build: make\t", "build: make\t\nparams:\n  risk: 2.5\n  depth: 3"),
        ("build: |\n  make\n# End\n", "build: |\n  make\nparams:\n  risk: 2.5\n  depth: 3\n# End\n"),
        ("---\n  build: make\n...\n", "---\n  build: make\n  params:\n    risk: 2.5\n    depth: 3\n...\n"),
        ('{"build": "make"}\n', '{"build": "make", params: {risk: 2.5, depth: 3}}\n'),
        ("# Nothing\n", "# Nothing\nparams:\n  risk: 2.5\n  depth: 3\n"),
    ],
)
@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("", "utf-8", "\r"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
    ],
)
def test_only_the_params_change(tmp_path, before, after, mark, encoding, newline):
    def saved(text):
        return (mark + text.replace("\n", newline if "\n" in before else "\n")).encode(encoding)

    (path := tmp_path / "bot.yaml").write_bytes(saved(before))
    ParamsFile(path).write(NEW)
    assert path.read_bytes() == saved(after)
    assert Document.from_file(path).read(BotFile).params.items() >= NEW.items()


@pytest.mark.posix
def test_a_missing_file_is_made_and_a_link_is_followed(tmp_path):
    (link := tmp_path / "bot.yaml").symlink_to("real.yaml")
    ParamsFile(link).write({"odd: name": 1e-05})
    assert link.is_symlink()
    assert Document.from_file(tmp_path / "real.yaml").read(BotFile).params == {"odd: name": 1e-05}


@pytest.mark.parametrize("text", ["params: {risk: &r 1, other: *r}", "env: &e {risk: 1}\nparams: *e\n"])
def test_a_value_that_others_share_is_refused(tmp_path, text):
    (path := tmp_path / "bot.yaml").write_text(text)
    with pytest.raises(InputError, match="anchors"):
        ParamsFile(path).write(NEW)
    assert path.read_text() == text
    assert [each.name for each in tmp_path.iterdir()] == ["bot.yaml"]
