import pytest

from malgil.pipeline.tokens import letters_of, tokenize


@pytest.mark.parametrize(
    ("text", "letters"),
    [("GS25 강남-점!", "gs25강남점"), ("🏠 집 ❤️", "집"), ("𠮷野家", "𠮷野家"), ("สวัสดี", "สวัสดี")],
)
def test_a_name_and_its_tokens_have_the_same_letters(text, letters):
    assert letters_of(text) == tokenize([text], [None], "word").letters == letters
