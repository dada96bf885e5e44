/* What demi.h offers for values, used from C. Its argument is the class path, and it prints each failure. */
#include <demi/demi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;

static void expect(bool condition, int line) {
  if (condition) return;
  printf("line %d is false\n", line);
  ++failures;
}

static void succeed(demi_error* error, int line) {
  if (error == NULL) return;
  printf("line %d: %s\n", line, demi_error_get_message(error));
  exit(1);
}

static void refuse(demi_error* error, const char* words, int line) {
  if (demi_error_get_kind(error) != DEMI_ERROR_MISUSE || !strstr(demi_error_get_message(error), words)) {
    printf("line %d: \"%s\" lacks \"%s\"\n", line, demi_error_get_message(error), words);
    ++failures;
  }
  demi_error_free(error);
}

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) succeed(call, __LINE__)
#define REFUSED(call, words) refuse(call, words, __LINE__)

static const demi_ref none;

static demi_value number(int32_t i) { return (demi_value){.type = DEMI_INT, .as.i = i}; }
static demi_value object(demi_ref ref) { return (demi_value){.type = DEMI_REF, .as.ref = ref}; }

static bool says(demi_vm* vm, demi_value string, const char* expected) {
  char text[64];
  size_t size = 0;
  OK(demi_copy_string(vm, string.as.ref, text, sizeof text, &size));
  return size == strlen(expected) && strcmp(text, expected) == 0;
}

/* As a binding for another language would: chooses by the value, converts it, and calls. */
static demi_value call(demi_vm* vm, demi_ref type, const char* name, const char* offered, demi_value value) {
  demi_method* method = NULL;
  demi_value result;
  OK(demi_choose_method(vm, type, name, offered, DEMI_RECEIVER_ABSENT, &value.as.ref, &method));
  EXPECT(demi_get_parameter_count(method) == 1);
  OK(demi_convert(vm, value, demi_get_parameter_type(method, 0), &value));
  OK(demi_call(vm, method, &value, 1, &result));
  demi_release_method(method);
  return result;
}

static void numbers(demi_vm* vm, demi_ref valued) {
  demi_value boxed;
  demi_value wide;
  OK(demi_convert(vm, number(-7), DEMI_REF, &boxed));
  OK(demi_convert(vm, boxed, DEMI_DOUBLE, &wide));
  EXPECT(wide.type == DEMI_DOUBLE && wide.as.d == -7);
  REFUSED(demi_convert(vm, wide, DEMI_FLOAT, &wide), "is double, not float");
  REFUSED(demi_convert(vm, boxed, DEMI_BOOLEAN, &wide), "is java.lang.Integer, not boolean");
  REFUSED(demi_convert(vm, boxed, (demi_type)99, &wide), "no type");
  REFUSED(demi_convert(vm, object((demi_ref){5}), DEMI_INT, &wide), "not one of this VM's");
  REFUSED(demi_convert(vm, boxed, DEMI_INT, NULL), "converted is NULL");

  EXPECT(call(vm, valued, "twice", "(I)", number(21)).as.j == 42);
  EXPECT(call(vm, valued, "twice", "(*)D", boxed).as.j == -14);
  EXPECT(says(vm, call(vm, valued, "box", "(I)", number(1)), "Number 1"));

  demi_method* method = NULL;
  REFUSED(demi_choose_method(vm, valued, "cross", "(II)", DEMI_RECEIVER_ABSENT, NULL, &method),
          "(IJ)Ljava/lang/String; (JI)");
  const char* malformed[] = {"",    "I",     "(",     "(I",  "([)",    "(L)",  "(V)",
                             "((?", "((I))", "(I)II", "(?)", "([(?))", "(?I)", "(?[)"};
  for (size_t i = 0; i < sizeof malformed / sizeof *malformed; ++i)
    REFUSED(demi_choose_method(vm, valued, "twice", malformed[i], DEMI_RECEIVER_ABSENT, NULL, &method),
            "is not a descriptor");
  REFUSED(demi_choose_method(vm, valued, "twice", "(J)", (demi_receiver)3, NULL, &method),
          "no demi_receiver");
  REFUSED(demi_find_canonical_constructor(vm, valued, &method), "Valued is not a record");
  EXPECT(demi_get_parameter_count(NULL) == 0 && demi_get_parameter_type(NULL, 0) == DEMI_VOID);
}

static void collections(demi_vm* vm, demi_ref valued) {
  const int32_t given[] = {1, 2, 3};
  int64_t back[3];
  demi_ref array;
  demi_ref list;
  OK(demi_new_array(vm, DEMI_INT, none, 3, &array));
  OK(demi_write_array(vm, array, DEMI_INT, 0, 3, given));
  OK(demi_new_list(vm, array, &list));
  EXPECT(call(vm, valued, "sum", "([I)", object(list)).as.i == 6);
  OK(demi_to_array(vm, list, DEMI_LONG, &array));
  OK(demi_read_array(vm, array, DEMI_LONG, 0, 3, back));
  EXPECT(back[0] == 1 && back[2] == 3);
  REFUSED(demi_to_array(vm, array, DEMI_INT, &array), "is long, not int");
  REFUSED(demi_new_list(vm, none, &list), "is null");

  demi_field* scores = NULL;
  demi_method* size = NULL;
  demi_target target;
  OK(demi_find_field(vm, valued, "scores", &scores));
  OK(demi_get_field_target(vm, scores, &target));
  EXPECT(demi_get_field_type(scores) == DEMI_REF && target.wants_list && target.loader.id != 0);
  OK(demi_find_method(vm, valued, "size", NULL, &size));
  REFUSED(demi_get_parameter_target(vm, size, 0, &target), "has 0 parameters");
  REFUSED(demi_get_result_target(vm, &target), "not in a callback");

  demi_value record;
  demi_value components[2];
  OK(demi_call(vm, size, NULL, 0, &record));
  OK(demi_get_components(vm, record.as.ref, NULL, components, 2));
  EXPECT(components[0].as.i == 1 && components[1].type == DEMI_LONG && components[1].as.j == 2);
  REFUSED(demi_get_components(vm, list, NULL, components, 2), "not java.lang.Record");
}

static void buffers(demi_vm* vm, demi_ref valued) {
  float floats[] = {1.5F, 4};
  demi_ref buffer;
  OK(demi_new_typed_buffer(vm, DEMI_FLOAT, floats, 2, false, &buffer));
  const demi_value answer = call(vm, valued, "scale", "(*)", object(buffer));
  EXPECT(says(vm, answer, "floats") && floats[0] == 3 && floats[1] == 8);
  REFUSED(demi_new_typed_buffer(vm, DEMI_FLOAT, (char*)floats + 1, 1, false, &buffer), "not aligned");
  REFUSED(demi_new_typed_buffer(vm, DEMI_FLOAT, floats, (size_t)1 << 29, false, &buffer), "2 GB");
  REFUSED(demi_new_typed_buffer(vm, DEMI_FLOAT, NULL, 1, false, &buffer), "memory is NULL");
  REFUSED(demi_new_typed_buffer(vm, DEMI_BOOLEAN, floats, 1, false, &buffer), "only numbers");

  char small[6] = "as is";
  size_t size = 0;
  OK(demi_copy_string(vm, answer.as.ref, small, sizeof small, &size));
  EXPECT(size == 6 && strcmp(small, "as is") == 0);
  REFUSED(demi_copy_string(vm, buffer, NULL, 0, &size), "not java.lang.String");
}

typedef struct Tally {
  int sum;
  int frees;
} Tally;

static demi_error* add(demi_vm* vm, void* data, const demi_value* arguments, size_t count,
                       demi_value* result) {
  (void)vm;
  EXPECT(count == 2 && result->type == DEMI_VOID);
  ((Tally*)data)->sum += arguments[1].as.i;
  return NULL;
}

static void note_free(void* data) { ++((Tally*)data)->frees; }

static void interfaces(demi_vm* vm, demi_ref valued, Tally* tally) {
  demi_method* submit = NULL;
  demi_target target;
  demi_ref consumer;
  demi_override accept = {.callback = add, .data = tally, .free_data = note_free};
  OK(demi_choose_method(vm, valued, "submit", "((?)V)", DEMI_RECEIVER_ABSENT, NULL, &submit));
  OK(demi_get_parameter_target(vm, submit, 0, &target));
  OK(demi_implement(vm, target.type, &accept, 1, &consumer));
  EXPECT(says(vm, call(vm, valued, "submit", "(*)", object(consumer)), "IntConsumer"));
  EXPECT(tally->sum == 4 && tally->frees == 0);

  REFUSED(demi_implement(NULL, target.type, &accept, 1, &consumer), "vm is NULL");
  REFUSED(demi_implement(vm, target.type, NULL, 1, &consumer), "overrides is NULL");
  accept.callback = NULL;
  REFUSED(demi_implement(vm, target.type, &accept, 1, &consumer), "callback is NULL");
  EXPECT(tally->frees == 2);
}

int main(int argc, char** argv) {
  demi_config* config = demi_config_new();
  demi_config_add_class_path(config, argc > 1 ? argv[1] : ".");
  demi_vm* vm = NULL;
  demi_ref valued;
  Tally tally = {0};
  OK(demi_create(config, &vm));
  demi_config_free(config);
  OK(demi_find_class(vm, none, "Valued", &valued));
  numbers(vm, valued);
  collections(vm, valued);
  buffers(vm, valued);
  interfaces(vm, valued, &tally);
  OK(demi_destroy(vm));
  EXPECT(tally.frees == 3);
  return failures != 0;
}
