"""The default locale, encoding and time zone follow the environment as they do on HotSpot."""

from harness.launcher import LauncherTest

DEFAULTS = """
import java.util.*;

public class Defaults {
    public static void main(String[] args) {
        System.out.println(java.nio.charset.Charset.defaultCharset());
        System.out.println(Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT));
        System.out.println(TimeZone.getDefault().getID());
    }
}
"""


class LocaleTest(LauncherTest):
    def test_defaults(self) -> None:
        self.compile("Defaults", DEFAULTS)
        unset = dict.fromkeys(["LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ"], "")
        for settings in (
            {"LANG": ""},
            {"LANG": "C.UTF-8", "TZ": "Asia/Tokyo"},
            {"LC_ALL": "POSIX", "TZ": ":posix/Europe/Paris"},
            {"LANG": "xx_YY.UTF-8", "TZ": "ABC-5:30"},
            {"LANG": "C", "LC_CTYPE": "C.UTF-8", "TZ": "ABC+3"},
        ):
            with self.subTest(settings):
                self.assertEqual(self.same_as_hotspot("Defaults", env=unset | settings).status, 0)
