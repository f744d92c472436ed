"""Pages that a firewall or a maintenance mode shows, with status 200, in place of a site."""

import re

from crawler.extract.markup import soup_of

MAX_CHARACTERS = 1500  # A real page has more to say, and may quote these words.
WORDING = re.compile(
    r"just a moment|one moment,? please|checking (your|if the site)|attention required|security check"
    r"|access (to this \w+ )?(is |has been )?(denied|blocked|restricted)|\bforbidden\b|(?<!re)captcha"
    r"|(been|was|are|request) (blocked|rejected)|(are you|you are|you're|you’re) (a |not a )?(human|robot)"
    r"|unusual (traffic|activity)|too many requests|pardon our interruption|incapsula|ddos|maintenance"
    r"|(temporarily|service) unavailable|be (right )?back (soon|shortly)|database (connection|error)",
    re.I,
)


def is_block_page(content: bytes) -> bool:
    """For a page that has neither dishes nor links to menus."""
    text = " ".join(soup_of(content).get_text(" ").split())
    return len(text) <= MAX_CHARACTERS and bool(WORDING.search(text))
