"""Keeps typing quick after a paste that is one huge line."""

from prompt_toolkit.formatted_text import StyleAndTextTuples, fragment_list_len
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput

_STEP = 400


class ShortenLongLines(Processor):
    """prompt-toolkit lays out all of a line at each key, so it is given only the stretch around the cursor."""

    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        given, document = transformation_input, transformation_input.document
        if (length := fragment_list_len(given.fragments)) <= 4 * _STEP:
            return Transformation(given.fragments)
        cursor = document.cursor_position_col if document.cursor_position_row == given.lineno else 0
        start = max(0, (cursor // _STEP - 1) * _STEP)
        end = min(length, start + 3 * _STEP)
        before = f"[{start:,} more] " * (start > 0)
        shown: StyleAndTextTuples = [("class:quiet", before)]
        offset = 0
        for style, text, *_ in given.fragments:
            shown.append((style, text[max(0, start - offset) : max(0, end - offset)]))
            offset += len(text)
        shown.append(("class:quiet", f" [{length - end:,} more]" * (end < length)))
        return Transformation(
            shown,
            source_to_display=lambda column: len(before) + min(max(column, start), end) - start,
            display_to_source=lambda column: min(max(column - len(before), 0) + start, end),
        )
