"""One set of tokens for both themes. A role's colour means the same everywhere."""

from dataclasses import dataclass
from functools import cache

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from algorithms.formats.folders import RESOURCES

FONTS, FAMILY = RESOURCES / "fonts", "DejaVu Sans"  # Ours, so that every platform has every sign.

SMALLEST = 0.85  # of the type size, when presenting

# Role -> (over a picture, on a dark panel, on a light panel). PanelView colours have 7:1 contrast.
ROLES = {
    "current": ("#ffd23f", "#ffd23f", "#6b4a00"),  # what is being looked at
    "kept": ("#4cc2ff", "#6ccbff", "#00508f"),  # passed, found; evidence for
    "rejected": ("#ff6fa5", "#ff9cc0", "#9e0f4a"),  # dropped, wrong; evidence against
    "truth": ("#ffffff", "#ffffff", "#14181f"),  # ground truth, and the box that the user marked
    "neutral": ("#c9d1dc", "#b4bdca", "#454e5c"),  # undecided, or context
    # Tints tie a term of a formula to the place that it came from, and mean nothing more.
    "tint1": ("#ffa552", "#ffb46e", "#833800"),
    "tint2": ("#3fe0d0", "#5fe6d8", "#005a53"),
    "tint3": ("#c5a3ff", "#d0b5ff", "#5a2bb0"),
    "tint4": ("#e6e9a1", "#e6e9a1", "#4f5200"),
}
# Large areas of colour on a light panel, where the 7:1 text colours would look muddy.
_LIGHT_FILLS = {
    "current": "#e8a400",
    "kept": "#2088d6",
    "rejected": "#e0508a",
    "neutral": "#9aa4b2",
    "tint1": "#e67e22",
    "tint2": "#12a396",
    "tint3": "#8b5fe0",
    "tint4": "#989c2c",
}
_SURFACES = {  # dark, light
    "window": ("#14181f", "#eef1f5"),
    "panel": ("#1d232d", "#ffffff"),
    "raised": ("#2a3240", "#e2e7ee"),
    "border": ("#3b4554", "#c2cad6"),
    "text": ("#eef2f7", "#14181f"),
    "muted": ("#bcc5d2", "#414a57"),
}


@cache
def _font(size: int, bold: bool) -> QFont:
    """Its copies share the typeface that Qt has looked up for it."""
    font = QFont(FAMILY)
    font.setPixelSize(size)
    font.setBold(bold)
    return font


@dataclass
class Theme:
    dark: bool = True
    font_size: int = 13  # px
    presenting: bool = False  # Then no type is small, and no box is thin.

    def ink(self, name: str) -> str:
        """The colour of a surface, or of a role as text on a panel."""
        return (_SURFACES.get(name) or ROLES[name][1:])[not self.dark]

    def fill(self, name: str) -> str:
        """The colour of a role as a bar or shape on a panel."""
        return self.ink(name) if self.dark else _LIGHT_FILLS.get(name) or self.ink(name)

    def mark(self, name: str) -> str:
        """The colour of a role over a picture, where it has a dark halo."""
        return ROLES[name][0] if name in ROLES else _SURFACES[name][0]

    def font(self, scale: float = 1.0, bold: bool = False) -> QFont:
        scale = max(scale, SMALLEST) if self.presenting else scale
        return QFont(_font(max(1, round(self.font_size * scale)), bold))

    def em(self, count: float) -> int:
        return round(count * self.font_size)

    @staticmethod
    def size_for(width: int, height: int, presenting: bool = False) -> int:
        """Type grows with the window, for the back row."""
        room = min(width / 1280, height / 720)
        if presenting:  # At 1080p: body text of 28 px, and no label under 22.
            return max(13, int(room * 17.34))
        return 17 if room >= 1.38 else 14 if room >= 1.1 else 13

    def apply(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        palette = QPalette(QColor(self.ink("raised")), QColor(self.ink("window")))
        role = QPalette.ColorRole
        for name, roles in {
            "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
            "panel": (role.Base, role.ToolTipBase, role.HighlightedText),
            "window": (role.AlternateBase,),
            "muted": (role.PlaceholderText,),
            "kept": (role.Highlight, role.Link, role.Accent),
        }.items():
            for each in roles:
                palette.setColor(each, QColor(self.ink(name)))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#7d8694"))
        sheet = self._style_sheet()
        if sheet != app.styleSheet():
            if not app.styleSheet():
                app.setStyle("Fusion")
                for file in sorted(FONTS.glob("*.ttf")):
                    QFontDatabase.addApplicationFontFromData(file.read_bytes())
                app.setFont(QFont(FAMILY))
            app.setPalette(palette)
            app.setStyleSheet(sheet)

    def _style_sheet(self) -> str:
        ink, size, knob = self.ink, self.font_size, self.em(0.55)
        return f"""
        QWidget {{ font-size: {size}px; }}
        QFrame#panel {{ background: {ink("panel")}; border-radius: 6px; }}
        QFrame#notice {{ background: {ink("panel")}; border: 2px solid {self.fill("current")};
                         border-radius: 6px; }}
        QLabel#title {{ font-size: {self.em(1.45)}px; font-weight: bold; }}
        QLabel#body {{ font-size: {self.em(1.08)}px; }}
        QLabel#question {{ font-size: {self.em(1.9)}px; font-weight: bold; }}
        QLabel#choices {{ font-size: {self.em(1.45)}px; }}
        QLabel#verdict {{ font-size: {self.em(1.2)}px; font-weight: bold;
                          color: {ink("current")}; }}
        QLabel#try {{ color: {ink("current")}; }}
        QLabel#caption {{ font-size: {self.em(0.92) if self.presenting else size}px;
                          font-weight: bold; }}
        QLabel#muted {{ color: {ink("muted")}; font-size: {self.em(0.88)}px; }}
        QLabel#formula {{ font-size: {self.em(1.08 if self.presenting else 1.15)}px; }}
        QPushButton, QToolButton {{ background: {ink("raised")}; border-radius: 4px;
                                    border: 1px solid {ink("border")}; padding: 3px 8px; }}
        QPushButton:hover, QToolButton:hover, QPushButton:focus, QToolButton:focus {{
            border-color: {ink("text")}; }}
        QPushButton:focus {{ text-decoration: underline; }}
        QCheckBox:focus, QTabBar::tab:focus {{ color: {ink("current")}; }}
        QComboBox:focus:!on {{ background-color: {self.mark("current")}; color: #14181f; }}
        QListWidget {{ border: 1px solid {ink("border")}; }}
        QListWidget:focus {{ border-color: {ink("text")}; }}
        QPushButton:checked, QToolButton:checked, QPushButton#primary:enabled {{
            background: {self.mark("current")}; color: #14181f; }}
        QFileDialog QToolButton {{ background: {self.mark("neutral")}; padding: 1px; }}
        QToolButton#flat {{ background: none; border-color: transparent; padding: 0 3px; }}
        QToolButton#flat:focus, QToolButton#flat:hover {{ border-color: {ink("text")}; }}
        QCollapsible > QPushButton, QCollapsible > QPushButton:checked {{
            background: none; color: {ink("text")}; border-color: transparent;
            font-weight: bold; padding: 3px 0; }}
        QLineEdit {{ background: {ink("panel")}; border: 1px solid {ink("border")};
                     border-radius: 3px; padding: 1px 3px; }}
        QLineEdit:focus {{ border-color: {ink("text")}; }}
        QSlider::groove:horizontal {{ height: 4px; background: {ink("border")}; }}
        QSlider::sub-page:horizontal:enabled {{ background: {ink("muted")}; }}
        QSlider::handle:horizontal {{ background: {ink("text")}; width: 14px; margin: -5px 0;
                                      border-radius: 7px; }}
        QSlider::handle:horizontal:focus {{ background: {self.fill("current")}; }}
        QSlider::handle:horizontal:disabled {{ background: {ink("border")}; }}
        QSlider#large {{ min-height: {self.em(1.2)}px; }}
        QSlider#large::groove:horizontal {{ height: 10px; }}
        QSlider#large::sub-page:horizontal {{ background: {self.fill("current")}; }}
        QSlider#large::handle:horizontal {{ width: {2 * knob}px; margin: {5 - knob}px 0;
                                            border-radius: {knob}px; }}
        QCheckBox::indicator:unchecked, QListWidget::indicator:unchecked {{
            border: 1px solid {ink("muted")}; border-radius: 2px; }}
        QCheckBox::indicator:checked {{ border: 1px solid {ink("text")}; border-radius: 2px;
                                        background: {self.fill("current")}; }}
        QScrollArea, QTabWidget::pane {{ border: none; }}
        QTabBar::tab {{ padding: 5px 10px; border-bottom: 2px solid {ink("border")}; }}
        Sidebar QTabBar::tab {{ padding: 5px 4px; }}
        QTabBar::tab:selected {{ border-color: {self.fill("current")}; }}
        QStatusBar::item {{ border: none; }}
        """


theme = Theme()
