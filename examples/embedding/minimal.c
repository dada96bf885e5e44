/* The least that a host does: creates a VM, calls a method and prints what it returns.
 *
 *   javac -d classes Greeter.java
 *   cc minimal.c $(pkg-config --cflags --libs demi) -o minimal && ./minimal classes
 */
#include <demi/demi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(demi_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", demi_error_get_message(error));
  demi_error_free(error);
  exit(1);
}

int main(int argc, char** argv) {
  demi_config* config = demi_config_new();
  demi_config_add_class_path(config, argc > 1 ? argv[1] : "classes");
  demi_vm* vm = NULL;
  check(demi_create(config, &vm));
  demi_config_free(config);

  const demi_ref application_loader = {0};
  demi_ref greeter;
  demi_method* greet = NULL;
  check(demi_find_class(vm, application_loader, "Greeter", &greeter));
  check(demi_find_method(vm, greeter, "greet", NULL, &greet));

  demi_value name = {.type = DEMI_REF};
  demi_value result;
  char* text = NULL;
  check(demi_new_string(vm, "C", 1, &name.as.ref));
  check(demi_call(vm, greet, &name, 1, &result));
  check(demi_get_string(vm, result.as.ref, &text, NULL));
  puts(text);
  demi_free(text);

  /* This releases the references and the method too. */
  check(demi_destroy(vm));
  return 0;
}
