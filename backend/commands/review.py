"""Line comments on what an agent has changed."""

from typing import Annotated

from pydantic import Field

from .base import Argument, Command, Spec
from .turns import Prompting, Sent


class Review(Command[Sent], Prompting):
    """Send comments on the agent's changes as one prompt, which quotes the code of each.

    LINE is a line of the file as the latest turn that changed it left it. -12 is line 12 from before that turn, for
    a line that was removed; 0 is the whole file; and 12@3 is line 12 as turn 3 left it.
    """

    spec = Spec(
        "session review",
        ("session review 'auth.py:42:Compare in constant time' 'auth.py:-17:Why did this go?'",),
        writes=True,
        streams=True,
    )
    comment: Annotated[list[str], Argument("Each as PATH:LINE:TEXT."), Field(min_length=1)]
