import json

import pytest

from memviz.exchange.bootstrap import describe
from memviz.git.checkout import find_checkout
from memviz.model.progress import Cancelled
from tests.repository import Repository, edit

MANIFEST = {
    "name": "shop",
    "description": "A shop that sells tea",
    "scripts": {"test": "vitest run", "build": "tsc -b"},
    "dependencies": {"hono": "^4"},
}
SHOP = {
    "package.json": json.dumps(MANIFEST, indent=2),
    "pnpm-lock.yaml": "",
    "src/cart/add.ts": 'import { rate } from "../tax/rate.js"\n\nexport const sum = () => rate\n',
    "src/cart/drop.ts": "export {}\n",
    "src/tax/rate.ts": "export const rate = 2\n",
    "src/tax/zone.ts": "export {}\n",
    **{f"src/{name}.ts": "export {}\n" for name in "abcd"},
    **{f"src/cart/{name}.test.ts": 'import { it } from "vitest"\n' for name in "abc"},
}


def described(repo):
    return describe(find_checkout(repo.root))


def notes(repo):
    return {note.section: note for note in described(repo).notes}


def said(repo):
    return "\n".join(note.content for note in described(repo).notes)


def test_a_project_becomes_one_graph_of_sourced_notes(repo):
    repo.commit(SHOP)
    found = notes(repo)
    assert "A shop that sells tea" in found["project"].content
    assert found["test:package.json"].content == "`pnpm run test` runs `vitest run`."
    assert "`*.test.ts` and live beside the code. Tests use Vitest" in said(repo)
    cart = found["module:src/cart"]
    assert cart.sources == ("src/cart/add.ts:1",)
    assert {(r.type, r.target) for r in cart.relations} == {
        ("part_of", "module:src"),
        ("uses", "module:src/tax"),
    }
    assert len(found) == len(described(repo).notes)
    assert all(n.sources and (n.relations or n.section == "project") for n in found.values())


def test_entries_go_stale_with_their_fact_and_not_before(repo):
    repo.commit(SHOP)
    ids = {
        key: repo.store(note.title, note.content, note.topic, sources=note.sources)
        for key, note in notes(repo).items()
    }

    def doubted():
        view = repo.view()
        return {key for key, id in ids.items() if not view.find(id).freshness.holds}

    before = described(repo)
    edit(repo.root / "src/cart/add.ts", "=> rate", "=> rate + 1")
    edit(repo.root / "package.json", "^4", "^5")
    repo.commit({"src/cart/d.test.ts": 'import { it } from "vitest"\n'})
    assert (doubted(), described(repo)) == (set(), before)
    edit(repo.root / "src/cart/add.ts", "../tax/rate.js", "rates")
    edit(repo.root / "package.json", "vitest run", "jest")
    assert doubted() == {"module:src/cart", "test:package.json"}


@pytest.mark.parametrize(
    ("path", "text", "expected", "absent"),
    [
        ("package.json", '{"workspaces": {"packages": ["apps/*"]}}', "`apps/*`", "{"),
        ("pnpm-workspace.yaml", "packages:\n  - apps/*\n", "`apps/*`", "{"),
        ("pyproject.toml", '[project]\ndependencies = ["httpx[h2]>=1"]', "`httpx`", "h2"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython="^3"\nrich="*"', "on `rich`", "*"),
        ("requirements.txt", "# old\n-r base.txt\nrich==1\n", "on `rich`.", "base"),
        ("setup.py", 'setup(install_requires=["a[x]", "b>1"])', "`a` and `b`", "x]"),
        ("Cargo.toml", '[dependencies]\nlog="1"\n[dev-dependencies]\nfake="1"', "`log`", "fake"),
        ("go.mod", "module m\nrequire (\n\ta.b/c v1\n\td.e/f v1 // indirect\n)", "a.b/c", "d.e"),
        ("pom.xml", '<p xmlns="x"><modules><module>api</module></modules></p>', "`api`", "{"),
        ("build.gradle", "// api 'x:y:1'\ndependencies { api 'a:b:1' }", "`a:b`", "x:y"),
        ("settings.gradle.kts", 'include(\n":app",\n":lib")', "`app` and `lib`", ":app"),
        ("A.csproj", '<P><I><PackageReference Include="Dapper"/></I></P>', "`Dapper`", "<"),
        ("Gemfile", "gem 'rails'\ngroup :test do\n  gem 'rspec'\nend", "`rails`", "rspec"),
        ("a.gemspec", "s.add_dependency 'rack'\ns.add_development_dependency 'zz'", "rack", "zz"),
        ("composer.json", '{"require": {"php": "^8", "a/b": "1"}}', "on `a/b`.", "{"),
        ("Package.swift", '.package(url: "https://example.com/a/nio.git")', "`nio`", ".git"),
        ("CMakeLists.txt", "find_package(ZLIB REQUIRED)\nfind_package(Qt6)", "`ZLIB`", "Qt6"),
        ("Makefile", "run := 1\ntest: all\n\t@go test\n", "`make test` runs `go test`", "make run"),
        ("justfile", "lint:\n    ruff check\n", "`just lint` runs `ruff check`", "make"),
        (".gitlab-ci.yml", "unit:\n  script: [echo test, pytest]", "CI runs `pytest`", "echo"),
        (
            ".github/workflows/ci.yml",
            "on: [push]\njobs:\n  a:\n    steps:\n      - run: pip install tox\n      - run: tox",
            "CI runs `tox`",
            "pip",
        ),
        (
            ".github/workflows/ci.yml",
            "on: push\njobs: {a: {steps: [{run: tox}, {run: jest, working-directory: web}]}}",
            "CI runs `tox`",
            "jest",
        ),
        ("README.md", "# T\n\n[![a](b)](c)\n\nIt sells *tea* to those who ask.", "sells tea", "!"),
    ],
)
def test_each_format_is_read_however_it_is_saved(repo, path, text, expected, absent):
    repo.write({path: text})
    plain = described(repo)
    assert expected in said(repo)
    assert absent not in said(repo)
    for encoding in ("utf-8-sig", "utf-16"):
        repo.write({path: text.replace("\n", "\r\n").encode(encoding)})
        assert described(repo) == plain


@pytest.mark.parametrize(
    ("importer", "imported", "more"),
    [
        (("a/x.py", "from b import y"), ("b/y.py", ""), {}),
        (("a/x.py", "from ..b.y import z"), ("b/y.py", ""), {}),
        (("a/x.js", "const y = require('../b')"), ("b/index.js", ""), {}),
        (
            ("a/x.ts", "import {\n y\n} from '@s/b/y'"),
            ("b/y.ts", ""),
            {"b/package.json": '{"name": "@s/b"}'},
        ),
        (("a/x.go", 'import (\n\t"m.io/s/b"\n)'), ("b/y.go", ""), {"go.mod": "module m.io/s"}),
        (
            ("a/x.rs", "use {std::io, my_b::{Y}};"),
            ("b/y.rs", ""),
            {"b/Cargo.toml": '[package]\nname="my-b"'},
        ),
        (("a/X.java", "import s.b.Y;"), ("b/Y.java", "package s.b;"), {}),
        (("a/X.cs", "using S.B;"), ("b/Y.cs", "namespace S.B;"), {}),
        (("a/X.php", "use S\\B\\Y;"), ("b/Y.php", "namespace S\\B;"), {}),
        (("a/x.rb", "require_relative '../b/y'"), ("b/y.rb", ""), {}),
        (("a/x.c", '#include "../b/y.h"'), ("b/y.h", ""), {}),
    ],
)
def test_imports_link_modules(repo, importer, imported, more):
    repo.write(dict([importer, imported]) | more)
    assert "imports from `b/`." in notes(repo)["module:a"].content
    assert "imports" not in notes(repo)["module:b"].content


def test_an_import_in_a_docstring_or_comment_is_none(repo):
    repo.write({"a/x.py": '"""\nfrom b import y\n"""\n# import b.y\n', "b/y.py": ""})
    assert "imports" not in said(repo)


def test_a_naming_habit_needs_nearly_every_file(repo):
    repo.write({f"src/a-{name}.ts": "" for name in "abcdefgh"})
    assert "kebab-case" in notes(repo)["naming:.ts"].content
    repo.write({f"src/a{name}.ts": "" for name in "ABC"})
    assert "naming:.ts" not in notes(repo)


def test_history_is_described_and_one_more_commit_changes_nothing(repo):
    repo.write({f"{name}/x.py": "import os\n" for name in "abc"})
    for number in range(31):
        repo.commit({"a/x.py": f"import os\nN = {number}\n"}, f"fix(a): number {number}")
        if number == 29:
            before = notes(repo)
    assert "Conventional Commits" in before["history:subjects"].content
    assert "touch `a/`." in before["history:busiest"].content
    assert notes(repo) == before


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("package.json", '{"name": ', "line 1"),
        ("package.json", "[]", "JSON object"),
        ("package.json", "[" * 5000, "nested too deeply"),
        ("Cargo.toml", "[package", "malformed"),
        ("pom.xml", "<project>", "malformed"),
        ("go.mod", "go 1.22", "no module line"),
    ],
)
def test_a_malformed_manifest_is_skipped_and_the_rest_is_read(repo, path, text, reason):
    repo.write({path: text, "Makefile": "test:\n\tpytest\n"})
    (skipped,) = described(repo).skipped
    assert skipped.path == path
    assert reason in skipped.reason
    assert "pytest" in said(repo)


@pytest.mark.posix
@pytest.mark.parametrize("git", [True, False])
def test_ignored_files_and_links_are_not_read(tmp_path, git):
    repo, outside = Repository(tmp_path / "r", git=git), Repository(tmp_path / "o", git=False)
    outside.write({"package.json": SHOP["package.json"], "x.py": ""})
    repo.write({".gitignore": "/Makefile\nmine/\n", "Makefile": "test:\n\tx\n", "mine/x.py": ""})
    (repo.root / "package.json").symlink_to(outside.root / "package.json")
    (repo.root / "lib").symlink_to(outside.root)
    assert described(repo).notes == ()


@pytest.mark.posix
def test_a_tracked_folder_that_became_a_link_is_not_followed(repo, tmp_path):
    repo.commit({"lib/x.py": ""})
    (repo.root / "lib").rename(tmp_path / "moved")
    (repo.root / "lib").symlink_to(tmp_path / "moved")
    assert described(repo).notes == ()


def test_a_folder_without_git_is_described_alike(repo, tmp_path):
    folder = Repository(tmp_path / "plain", git=False)
    folder.write(SHOP | {"node_modules/x/index.js": "", "dist/x.js": ""})
    repo.commit(SHOP)
    assert described(folder) == described(repo)


def test_an_empty_repository_gives_nothing(tmp_path):
    found = described(Repository(tmp_path / "empty"))
    assert (found.notes, found.skipped) == ((), ())


def test_a_large_repository_still_gives_a_few_dozen(repo):
    repo.write({f"src/m{m}/f{f}.py": "" for m in range(60) for f in range(2)})
    assert len(notes(repo)) == 21


def test_it_can_be_cancelled(repo):
    def cancel(label, done, total):
        if done:
            raise Cancelled

    repo.write(SHOP)
    with pytest.raises(Cancelled):
        describe(find_checkout(repo.root), cancel)


def test_a_module_names_no_tooling_and_one_with_nothing_to_say_is_left_out(repo):
    names = "src/pot.ts src/cup.ts src/lid.ts old.js vitest.config.ts scripts/release.ts"
    repo.write({f"tea/{name}": "" for name in names.split()} | {"misc/config.ts": ""})
    repo.write({"tea/package.json": '{"name": "tea"}'})
    found = notes(repo)
    assert found["module:tea"].content.endswith("files, including `cup`, `lid` and `pot`.")
    assert "module:misc" not in found


def test_a_description_that_repeats_the_name_gives_way_to_the_readme(repo):
    manifest = {"name": "@a/green-tea-shop", "description": "Green Tea Shop"}
    repo.write({"package.json": json.dumps(manifest)})
    repo.write({"README.md": "# Shop\n\n> Sells tea to those who ask for it.\n"})
    assert said(repo) == "Its README says: “Sells tea to those who ask for it.”"


@pytest.mark.parametrize(("manager", "member"), [("pnpm@9", "libs/*"), ("yarn@4", "apps/*")])
def test_peers_are_named_and_the_workspace_is_that_of_the_manager(repo, manager, member):
    manifest = {"workspaces": ["apps/*"], "peerDependencies": {"vue": "3"}}
    repo.write({"package.json": json.dumps(manifest | {"packageManager": manager})})
    repo.write({"pnpm-workspace.yaml": "packages: [libs/*]"})
    assert "The peer dependencies are `vue`." in said(repo)
    assert said(repo).count("workspace members") == 1
    assert f"`{member}`" in said(repo)
