"""Each test framework: a dropped assertion, a looser one, a skip and a deleted test are all alarms."""

from typing import NamedTuple

import pytest

from tests.weakening.weakened import summary


class Framework(NamedTuple):
    path: str
    file: str
    test: str
    """With `NAME`, and `BODY` for its assertions."""
    exact: str
    loose: str
    other: str
    skip: tuple[str, str]


_CSHARP, _KOTLIN = "public class CartTests {\n%s\n}\n", "class CartTest {\n%s\n}\n"
FRAMEWORKS = {
    "xUnit": Framework(
        "tests/CartTests.cs",
        _CSHARP,
        "[Fact]\npublic void NAME() {\nBODY\n}",
        "Assert.Equal(3, Cart.Total(1));",
        "Assert.NotNull(Cart.Total(1));",
        "Assert.Throws<Refused>(() => Cart.Pay(0));",
        ("[Fact]", '[Fact(Skip = "later")]'),
    ),
    "NUnit": Framework(
        "tests/CartTests.cs",
        _CSHARP,
        "[Test]\npublic void NAME() {\nBODY\n}",
        "Assert.That(Cart.Total(1), Is.EqualTo(3));",
        "Assert.That(Cart.Total(1), Is.Not.Null);",
        "Assert.IsTrue(Cart.IsOpen());",
        ("[Test]", '[Test, Ignore("later")]'),
    ),
    "MSTest with FluentAssertions": Framework(
        "tests/CartTests.cs",
        _CSHARP,
        "[TestMethod]\npublic void NAME() {\nBODY\n}",
        "Cart.Total(1).Should().Be(3);",
        "Cart.Total(1).Should().BeGreaterThan(0);",
        "Cart.IsOpen().ShouldBeTrue();",
        ("[TestMethod]", "[TestMethod]\n[Ignore]"),
    ),
    "JUnit": Framework(
        "src/test/CartTest.kt",
        _KOTLIN,
        "@Test\nfun `it NAME`() = runTest {\nBODY\n}",
        "assertEquals(3, total(1))",
        "assertNotNull(total(1))",
        "assertFailsWith<Refused> { pay(0) }",
        ("@Test", "@Test\n@Ignore"),
    ),
    "Kotest's matchers": Framework(
        "src/test/CartTest.kt",
        _KOTLIN,
        "@Test\nfun NAME() {\nBODY\n}",
        "total(1) shouldBe 3",
        "total(1) shouldBeGreaterThan 0",
        "assertThat(cart.name, equalTo(5))",
        ("@Test", "@Disabled\n@Test"),
    ),
    "RSpec": Framework(
        "spec/cart_spec.rb",
        "RSpec.describe Cart do\n%s\nend\n",
        "it 'NAME' do\nBODY\nend",
        "expect(Cart.total(1)).to eq(3)",
        "expect(Cart.total(1)).to be > 0",
        "expect { Cart.pay(0) }.to raise_error(Refused)",
        ("it '", "xit '"),
    ),
    "Minitest": Framework(
        "test/cart_test.rb",
        "class CartTest < Minitest::Test\n%s\nend\n",
        "def test_NAME\nBODY\nend",
        "assert_equal 3, Cart.total(1)",
        "refute_nil Cart.total(1)",
        "assert_raises(Refused) { Cart.pay(0) }",
        ("assert_equal", "skip\nassert_equal"),
    ),
    "PHPUnit": Framework(
        "tests/CartTest.php",
        "<?php\nclass CartTest extends TestCase {\n%s\n}\n",
        "/** @test */\npublic function NAME(): void {\nBODY\n}",
        "$this->assertSame(3, Cart::total(1));",
        "self::assertNotNull(Cart::total(1));",
        "$this->expectException(Refused::class);",
        ("$this->assertSame", "$this->markTestSkipped();\n$this->assertSame"),
    ),
    "Pest": Framework(
        "tests/CartTest.php",
        "<?php\n%s\n",
        "it('NAME', function () {\nBODY\n});",
        "expect(total(1))->toBe(3);",
        "expect(total(1))->not->toBeNull();",
        "expect(is_open())->toBeTrue();",
        ("});", "})->skip();"),
    ),
    "Bats": Framework(
        "test/cart.bats",
        "%s\n",
        '@test "it NAME" {\nBODY\n}',
        '[ "$(total 1)" -eq 3 ]',
        '[ "$(total 1)" -gt 0 ]',
        'assert_equal "$(pay 0)" refused',
        ("{\n", "{\nskip\n"),
    ),
}


def file(it, *assertions, first=lambda test: test):
    second = it.test.replace("NAME", "counts").replace("BODY", it.exact.replace("1", "7").replace("3", "9"))
    own = first(it.test.replace("NAME", "adds").replace("BODY", "\n".join(assertions)))
    return {it.path: it.file % f"{own}\n{second}"}


@pytest.fixture(params=FRAMEWORKS)
def it(request):
    return FRAMEWORKS[request.param]


def judged(it, after):
    return summary(file(it, it.exact, it.other), after)


def test_a_dropped_assertion(it):
    assert judged(it, file(it, it.exact)) == ["assertion-dropped"]


def test_a_looser_assertion(it):
    assert judged(it, file(it, it.loose, it.other)) == ["assertion-weakened"]


def test_a_skip(it):
    after = file(it, it.exact, it.other, first=lambda test: test.replace(*it.skip, 1))
    assert judged(it, after) == ["test-skipped"]


def test_a_deleted_test(it):
    assert judged(it, file(it, first=lambda test: "")) == ["test-deleted"]


def test_a_stricter_test_is_no_finding(it):
    assert summary(file(it, it.loose), file(it, it.exact, it.other)) == []


@pytest.mark.parametrize(
    ("path", "source", "row"),
    [
        (
            "tests/CartTests.cs",
            "class T {\n[Theory]\n[InlineData(1, 2)]\nROW\n"
            "void Adds(int a, int b) { Assert.Equal(b, F(a)); }\n}",
            "[InlineData(5, 8)]",
        ),
        (
            "tests/CartTest.php",
            "<?php\nclass T {\n/** @dataProvider rows */\n"
            "function testAdds($a, $b) { $this->assertSame($b, f($a)); }"
            "\nstatic function rows() { return [[1, 2], ROW]; }\n}",
            "[5, 8]",
        ),
    ],
)
def test_a_dropped_row(path, source, row):
    assert summary({path: source.replace("ROW", row)}, {path: source.replace("ROW", "")}) == [
        "test-case-dropped"
    ]
