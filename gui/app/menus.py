"""The menus, and with them every shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from algorithms.formats.samples import lecture_titles
from algorithms.pipeline import InputError
from algorithms.registry import method_names
from gui.app.desk import Desk
from gui.shell.keys import key_name, shortcuts
from gui.shell.lesson import lesson_title
from gui.shell.outline import first_stop
from gui.tools import presets
from gui.tools.export import actions as export
from gui.tools.windows import TOOLS
from gui.views.theme import theme

Standard = QKeySequence.StandardKey
_FIND, _THEME, _HELP = "Find a term, step or command…", "Light or dark theme", "Mouse and keys"
# These, the tools and all that opens a file leave the home screen in place. Others need the lesson.
_AT_HOME = {"Home", "Samples…", "Paste picture", _FIND, _THEME, _HELP}
_MOUSE_HELP = """\
Wheel: zoom.   Right or middle drag: pan.
Z, or a double click on its caption: enlarge a panel.
Left click or drag: what the step's "Try" line says.
Shift + drag on the picture: why was this not found?

{next}, {previous}: next and previous step.
Arrows: move within the step.   Space: play.
Tab to a picture or plot: arrows move a pointer, Enter clicks, Space grabs and drops.
{present}: present.   {spotlight}: spotlight.
Esc: stop computing, or put the marked box away."""


class Menus:
    def __init__(self, window: Desk) -> None:
        self.window, self.workspace = window, window.workspace
        self.actions: dict[str, QAction] = {}
        for title, build in {
            "&File": self._file,
            "&Edit": self._edit,
            "&View": self._view,
            "&Go": self._go,
            "&Debug": self._debug,
            "&Lecture": self._lecture,
            "&Tools": self._tools,
            "&Help": self._help,
        }.items():
            build(window.menuBar().addMenu(title))

    def add(
        self, menu: QMenu, text: str, act: Callable[[], object], *keys: str | Standard
    ) -> QAction:
        """Bad input becomes a message. `text` is the user's, so & is no mnemonic."""

        def guarded() -> None:
            try:
                if self.workspace.ready:
                    if not (
                        text in _AT_HOME or text.startswith("Open") or menu.title() == "&Tools"
                    ):
                        self.window.leave_home()
                    act()
            except InputError as error:
                self.workspace.message.emit(str(error))

        action = self.actions[text] = menu.addAction(text.replace("&", "&&"))
        action.setShortcuts([each for key in keys for each in shortcuts(key)])
        action.triggered.connect(guarded)
        if keys:
            self.window.addAction(action)  # The keys work with the menu bar hidden, too.
        return action

    def _live(self, menu: QMenu, title: str, refill: Callable[[QMenu], None]) -> None:
        """A submenu that is filled each time it opens."""
        submenu = QMenu(title, menu)
        menu.addMenu(submenu)
        submenu.aboutToShow.connect(submenu.clear)
        submenu.aboutToShow.connect(lambda: refill(submenu) if self.workspace.ready else None)

    def _file(self, menu: QMenu) -> None:
        files = self.window.files
        self.add(menu, "Open…", files.choose_picture, Standard.Open)
        self.add(menu, "Open folder…", files.choose_folder, "Ctrl+Shift+O")
        self.add(menu, "Samples…", files.choose_sample, "Ctrl+G")
        self._live(menu, "Recent", self._recent)
        self.add(menu, "Next picture in the folder", partial(files.turn_picture, 1), "Ctrl+Right")
        self.add(menu, "Previous picture", partial(files.turn_picture, -1), "Ctrl+Left")
        menu.addSeparator()
        self.add(menu, "Start the camera", partial(self.window.live.start, 0), "Ctrl+Shift+C")
        self.add(menu, "Play the sample video", self.window.live.play_sample)
        self.add(menu, "Freeze or resume the video", self.window.live.toggle, "Ctrl+F")
        menu.addSeparator()
        self.add(menu, "Open model…", files.choose_model)
        self.add(menu, "Open your own detector…", self.window.own_code.choose)
        menu.addSeparator()
        self.add(menu, "Export this step…", partial(export.save_step, self.window), "Ctrl+Shift+E")
        self.add(menu, "Export it for the browser…", partial(export.save_step_page, self.window))
        self._live(menu, "Export one panel", self._panels)
        self.add(menu, "Export its playback…", partial(export.save_playback, self.window))
        menu.addSeparator()
        menu.addAction("Quit", QKeySequence("Ctrl+Q"), self.window.close)

    def _panels(self, menu: QMenu) -> None:
        for panel in self.window.view.page.panels:
            if panel.isVisible() and (caption := panel.caption.text()):
                self.add(menu, f"{caption[:60]}…", partial(export.save_widget, panel, "panel"))

    def _recent(self, menu: QMenu) -> None:
        for path in self.window.remembered.recent_files():
            self.add(menu, str(path), partial(self.workspace.open, picture=path))
        if menu.isEmpty():
            menu.addAction("No pictures yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        workspace = self.workspace
        self.add(menu, "Undo", workspace.undo, Standard.Undo)
        self.add(menu, "Redo", workspace.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        self.add(menu, "Reset all parameters", workspace.reset_parameters, "Ctrl+R")
        self._live(
            menu, "Presets", lambda submenu: presets.fill_menu(self.window, submenu, self.add)
        )
        menu.addSeparator()
        for form in presets.FORMS:
            self.add(
                menu, f"Copy settings as {form}", partial(presets.copy_settings, self.window, form)
            )
        self.add(
            menu,
            "Copy this step as a picture",
            partial(export.copy_step, self.window),
            Standard.Copy,
        )
        self.add(menu, "Paste picture", self.window.files.paste, Standard.Paste)

    def _view(self, menu: QMenu) -> None:
        window = self.window
        self.add(menu, "Zoom in", partial(self._zoom, 1.5), "Ctrl++", "Ctrl+=")
        self.add(menu, "Zoom out", partial(self._zoom, 1 / 1.5), "Ctrl+-")
        self.add(menu, "Fit", partial(self._zoom, 1e-9), "Ctrl+0")
        self.add(menu, "Enlarge a panel", window.view.enlarge, "Z")
        menu.addSeparator()
        self.add(menu, _THEME, lambda: window.set_dark(not theme.dark), "Ctrl+T")
        sidebar = window.sidebar
        self.add(
            menu,
            "Show or hide the side panel",
            lambda: sidebar.setVisible(sidebar.isHidden()),
            "Ctrl+B",
        )

    def _zoom(self, factor: float) -> None:
        canvases = self.window.view.page.canvases
        for canvas in {id(each.camera): each for each in canvases if each.zoomable}.values():
            canvas.zoom_by(factor)

    def _go(self, menu: QMenu) -> None:
        transport, presenter = self.window.view.transport, self.window.presenter
        self.add(menu, "Home", self.window.wants_home.emit, "Ctrl+Shift+W")
        self.add(menu, _FIND, self.window.find_anything, "Ctrl+K")
        menu.addSeparator()
        self.add(menu, "The whole method", self._whole, "D")
        self.add(menu, "Next step", partial(presenter.turn, 1), "PgDown")
        self.add(menu, "Previous step", partial(presenter.turn, -1), "PgUp")
        menu.addSeparator()
        self.add(menu, "Play or pause", transport.toggle, "Space")
        self.add(menu, "Forward", partial(presenter.nudge, 1), "Right")
        self.add(menu, "Back", partial(presenter.nudge, -1), "Left")
        self.add(menu, "Down a row", partial(transport.move_by, rows=1), "Down")
        self.add(menu, "Up a row", partial(transport.move_by, rows=-1), "Up")
        self.add(menu, "To the start", partial(transport.move_by, -(10**12)), "Home")
        self.add(menu, "To the end", partial(transport.move_by, 10**12), "End")
        menu.addSeparator()
        for index, name in enumerate(method_names(labs=True)):
            keys = [f"Ctrl+{index + 1}"] if index < 9 else []
            self.add(menu, lesson_title(name), partial(self.workspace.open, method=name), *keys)

    def _whole(self) -> None:
        self.workspace.go_to(first_stop(self.workspace.method))

    def _debug(self, menu: QMenu) -> None:
        window = self.window
        self.add(menu, "Why not here?", window.why.invite, "Ctrl+D")
        self.add(menu, "Next of the bench's list", partial(window.why.move_on, 1), "N")
        self.add(menu, "Previous of the bench's list", partial(window.why.move_on, -1), "P")
        menu.addSeparator()
        self.add(menu, "Step over", window.stepper.step_over, "F10")
        self.add(menu, "Step into", window.stepper.step_into, "F11")
        self.add(menu, "Step back", window.stepper.step_back, "Shift+F11")
        self.add(menu, "Run until the condition holds", window.stepper.run_until, "F8")
        self.add(menu, "Stop", window.stop, "Esc")

    def _lecture(self, menu: QMenu) -> None:
        lectures, presenter = self.window.lectures, self.window.presenter
        self.add(menu, "Present", presenter.toggle, "F5")
        self.add(menu, "Get ready", lectures.get_ready)
        self.add(menu, "Grid of scenes", presenter.toggle_grid, "G")
        self.add(menu, "Back from a jump", presenter.go_back, "Backspace")
        self.add(menu, "Restore the scene", presenter.restore, "R")
        self.add(menu, "Pen", presenter.pen.toggle, "Ctrl+P")
        self.add(menu, "Erase the ink", presenter.pen.erase, "E")
        self.add(menu, "Spotlight", presenter.spotlight.toggle, "Ctrl+L", "F6")
        self.add(menu, "Blank the screen while presenting", presenter.blank, "B", ".")
        menu.addSeparator()
        self.add(menu, "Add this scene", lectures.add_scene, "Ctrl+M")
        self._scenes(lectures.more)
        menu.addMenu(lectures.more)
        self.add(menu, "New lecture", lectures.new, Standard.New)
        self.add(menu, "Open lecture…", lectures.choose)
        self.add(menu, "Recover unsaved scenes", lectures.recover)
        self.add(menu, "Save lecture", lectures.save, Standard.Save)
        self.add(menu, "Save lecture as…", partial(lectures.save, elsewhere=True), "Ctrl+Shift+S")
        self.add(
            menu,
            "Export as a PDF handout…",
            lambda: export.save_handout(self.window, lectures.document.lecture, lectures.stem),
        )

        def for_browser(notes: bool) -> None:
            export.save_lecture_page(self.window, lectures.document.lecture, lectures.stem, notes)

        self.add(menu, "Export for the browser…", partial(for_browser, False))
        self.add(menu, "Export for the browser, with my notes…", partial(for_browser, True))
        menu.addSeparator()
        for name, title in lecture_titles().items():
            self.add(menu, title, partial(lectures.open, name))

    def _scenes(self, menu: QMenu) -> None:
        lectures = self.window.lectures
        menu.setTitle("Other scenes and changes")
        self.add(menu, "Add a text slide", lectures.add_text)
        self.add(menu, "Add the answer to “Why not here?”", lectures.add_answer)
        for tool in TOOLS:
            if tool.scene:
                self.add(menu, f"Add {tool.scene}", partial(self.window.add_scene_of, tool))
        menu.addSeparator()
        self.add(menu, "Copy the chosen scenes", lectures.copy, "Ctrl+Alt+C")
        self.add(menu, "Paste scenes", lectures.paste, "Ctrl+Alt+V")
        self.add(menu, "Use this picture throughout the section", lectures.use_picture_throughout)

    def _tools(self, menu: QMenu) -> None:
        for tool in TOOLS:
            self.add(menu, f"{tool.title}…", partial(self.window.open_tool, tool), tool.shortcut)

    def _help(self, menu: QMenu) -> None:
        keys = {"next": "PgDown", "previous": "PgUp", "present": "F5", "spotlight": "Ctrl+L"}
        text = _MOUSE_HELP.format_map({name: key_name(key) for name, key in keys.items()})
        self.add(
            menu,
            _HELP,
            partial(QMessageBox.about, self.window, _HELP, text),
            "F1",
        )
