// Sites of typeSwitch and enumSwitch that javac does not emit, asked with every selector from every position.
// jdk: 25
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.TypeKind;
import java.lang.constant.*;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;

public class OddSwitches {
    enum Colour { RED, GREEN { } }

    static final ClassDesc COLOUR = ClassDesc.of("OddSwitches$Colour");
    static final Object[] SELECTORS = {null, 1, 1L, 1.5, '\1', (byte) 2, true, "RED", Colour.RED, Colour.GREEN, new int[0]};

    static ConstantDesc constant(String type, String name) {
        var ofClass = MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.INTERFACE_STATIC, CD_ClassDesc, "of",
            MethodTypeDesc.of(CD_ClassDesc, CD_String));
        var ofEnum = MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, CD_EnumDesc, "of",
            MethodTypeDesc.of(CD_EnumDesc, CD_ClassDesc, CD_String));
        return DynamicConstantDesc.ofNamed(BSM_INVOKE, "invoke", CD_EnumDesc, ofEnum,
            DynamicConstantDesc.ofNamed(BSM_INVOKE, "invoke", CD_ClassDesc, ofClass, type), name);
    }

    static void ask(String bootstrap, ClassDesc selector, ConstantDesc... labels) throws Exception {
        MethodTypeDesc type = MethodTypeDesc.of(CD_int, selector, CD_int);
        var site = DynamicCallSiteDesc.of(
            ofCallsiteBootstrap(ClassDesc.of("java.lang.runtime.SwitchBootstraps"), bootstrap, CD_CallSite, CD_Object.arrayType()),
            "any", type, labels);
        TypeKind kind = TypeKind.from(selector);
        byte[] file = ClassFile.of().build(ClassDesc.of("Site" + sites++), builder -> builder.withMethodBody("ask", type,
            ClassFile.ACC_STATIC, code -> code.loadLocal(kind, 0).iload(kind.slotSize()).invokedynamic(site).ireturn()));
        Method method = MethodHandles.lookup().defineClass(file).getDeclaredMethods()[0];
        StringBuilder line = new StringBuilder(bootstrap + " " + sites + ":");
        for (Object value : SELECTORS) {
            for (int start = -1; start <= labels.length + 1; start++) {
                try {
                    line.append(method.invoke(null, value, start));
                } catch (IllegalArgumentException e) {
                    break;
                } catch (InvocationTargetException e) {
                    if (e.getCause() instanceof LinkageError) {
                        System.out.println(line + " " + e.getCause().getClass() + " " + e.getCause().getCause());
                        return;
                    }
                    line.append(start < 0 ? "<" : "[" + e.getCause().getMessage() + "]");
                }
            }
            line.append(' ');
        }
        System.out.println(line);
    }

    static int sites;

    public static void main(String[] args) throws Exception {
        String colour = "OddSwitches$Colour";
        ask("typeSwitch", CD_Object);
        ask("typeSwitch", CD_Object, 1, 1, "RED", 2, CD_Number, CD_Number, CD_int.arrayType(), CD_Object);
        ask("typeSwitch", CD_Number, CD_String, CD_Long, 1);
        for (String name : List.of("RED", "GREEN", "BLUE", "$VALUES", "", "a.b")) {
            ask("typeSwitch", CD_Object, constant(colour, name));
            ask("enumSwitch", COLOUR, name, "RED");
        }
        for (String type : List.of("Missing", "java.lang.String", "a/b", "", colour + "$1", "java.util.stream.StreamShape")) {
            ask("typeSwitch", CD_Object, constant(type, "GREEN"), constant(colour, "GREEN"));
        }
        ask("enumSwitch", COLOUR);
        ask("enumSwitch", COLOUR, "GREEN", COLOUR, COLOUR, "RED");
        ask("enumSwitch", COLOUR, CD_Object);
        ask("enumSwitch", COLOUR, 1);
        ask("enumSwitch", CD_Object, "RED");
        ask("typeSwitch", CD_int, CD_int, CD_int);
        ask("typeSwitch", CD_long, CD_long);
        ask("typeSwitch", CD_boolean, CD_boolean);
        ask("typeSwitch", CD_int, CD_byte, 1, CD_int);
        ask("typeSwitch", CD_Object, CD_int, CD_Object);
        ask("typeSwitch", CD_Object, 1L);
        ask("typeSwitch", CD_Object, ClassDesc.of("Missing"));
    }
}
