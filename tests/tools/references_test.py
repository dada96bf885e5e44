import sys

from harness.launcher import LauncherTest
from harness.process import ROOT


class ReferenceCheck(LauncherTest):
    def check(self, source: str) -> None:
        """Exactly the lines that end in "// wrong" must be refused."""
        self.write("runtime/a.cpp", source)
        result = self.run_command(sys.executable, str(ROOT / "tools" / "check_references.py"), ".")
        wrong = {number for number, line in enumerate(source.splitlines(), 1) if line.endswith("// wrong")}
        refused = {int(line.split(":")[1]) for line in result.stdout.splitlines() if line.startswith("runtime/")}
        self.assertEqual(refused, wrong)
        self.assertEqual(result.status, 1 if wrong else 0)

    def test_checked_forms_pass(self) -> None:
        self.check("""
            struct Entry {
              Ref object;  // a root
              const Ref* place;
            };
            // A Ref in a comment, or an Object* there.
            BareRef first(JavaThread& thread, BareRef object, Ref& root) {
              const BarePtr array = thread.heap.array(object);
              log("a Ref {", '{', 1'000 * sizeof(Ref));
              return array->length == 0 ? BareRef(Ref::Null) : Handle(thread, object).ref();
            }""")

    def test_raw_forms_are_refused(self) -> None:
        self.check("""
            void use(JavaThread& thread, Ref parameter) {  // wrong
              const Ref copy = handle.ref();  // wrong
              const auto fromSlot = slot.as<Ref>();  // wrong
              const auto mirror = type.mirror;  // wrong
              const auto taken = std::exchange(thread.pendingException, Ref::Null);  // wrong
              const auto fromRoot = *state.root;  // wrong
              const auto kept = thread.heap.keepAlive(referent);  // wrong
              std::vector<Ref> many;  // wrong
              Object* object = &*handle.object();  // wrong
              auto* decoded = thread.heap.decode(handle.ref());  // wrong
              auto* field = handle.object()->at<int32_t>(8);  // wrong
              auto* first = &handle.elements<char>()[0];  // wrong
              uint32_t& word = handle.object()->hashWord;  // wrong
            }""")

    def test_a_scope_allows_them_until_its_block_ends(self) -> None:
        self.check("""
            namespace demi {
            Ref declared(Object* object, const NoSafepointScope& open);
            Ref defined(Object* object, const NoSafepointScope& open) { return Ref{}; }
            void partly() {
              Ref before;  // wrong
              {
                const NoSafepointLock lock(mutex);
                if (isSo) { Ref within; }
              }
              Ref after;  // wrong
            }
            class Holds {
              void use(Ref ref) { Object* object; }
              NoSafepointScope noSafepoint_;
            };
            class Takes {
              void declared(Ref ref, const NoSafepointScope& open);
              Ref kept_;  // wrong
            };
            }""")

    def test_the_order_of_arguments_must_not_matter(self) -> None:
        self.check("""
            void call() {
              use(handle.ref(), newString(thread, "a"));  // wrong
              use(call<int32_t>(env.thread, method), 1, array.elements<char>());  // wrong
              use(thread, newString(thread, "a").ref());
              use(handle.ref(), Handle(thread, other));
              use(thread.object(), newString(thread, "a"));
              use(handle.ref(), [&] { poll(thread); });
            }""")
