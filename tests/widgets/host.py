"""A small app around a widget or a dialog."""

from textual.app import App
from textual.theme import Theme

from .samples import DARK


class Host(App):
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, *widgets, dialog=None, palette=DARK, ready=None):
        super().__init__()
        self.heard, self.results = [], []
        self._widgets, self._dialog, self._when_ready = widgets, dialog, ready
        names = {"primary": "accent", "warning": "attention", "error": "bad", "success": "good", "panel": "surface"}
        names |= {name: name for name in ("background", "surface", "foreground")}
        colours = {name: palette.css(own) for name, own in names.items()}
        variables = self.available_themes["ansi-dark"].variables if palette.ansi else {}
        self.register_theme(Theme("host", dark=palette.dark, ansi=palette.ansi, variables=variables, **colours))
        self.theme = "host"

    def compose(self):
        yield from self._widgets

    def on_mount(self):
        if self._dialog:
            self.push_screen(self._dialog, self.results.append)
        if self._when_ready:
            self._when_ready()

    def hear(self, message):
        self.heard.append(message)

    on_proposal_card_approved = on_proposal_card_rejected = on_proposal_card_option_chosen = hear
    on_proposal_card_edit_wanted = on_proposal_card_rule_wanted = on_proposal_card_form_wanted = hear
    on_transcript_view_wants_earlier = hear

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    def where(self, text):
        """The screen's offset of a text that has only narrow characters before it."""
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)
