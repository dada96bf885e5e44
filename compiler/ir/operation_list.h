#pragma once

// Every operation of the IR.
//   OPERATION(name, payload, effects)
// The payload names the member of Node that is set. The effects are those of operation.h.
// clang-format off
#define DEMI_IR_OPERATIONS(OPERATION) \
  /* These three lie in no block. The back end makes a constant wherever it is needed. */ \
  OPERATION(Constant,           Bits,     kFloats)  /* of any type; a Reference is null */ \
  OPERATION(ObjectConstant,     Object,   kFloats) \
  OPERATION(VirtualObject,      Layout,   kFloats)  /* only in frame states: (field values...) */ \
  \
  /* Parameters open the entry block. They count values, not slots. */ \
  OPERATION(Parameter,          Bits,     kPinned) \
  OPERATION(Phi,                None,     kPinned)  /* (one value for each predecessor) */ \
  OPERATION(CurrentThread,      None,     kPure)    /* the Thread*, a Long */ \
  OPERATION(FrameArea,          Bits,     kPinned)  /* the address, a Long, of that many words in the frame */ \
  OPERATION(CaughtException,    None,     kEffect)  /* opens a landing pad */ \
  /* (value [, guard]): the value, with more known about it than before. Gone before the back end. */ \
  OPERATION(Refine,             None,     kPinned) \
  \
  /* Java's arithmetic. Both inputs have the result's type, but a shift count is an Int, and is masked. */ \
  OPERATION(Add,                None,     kPure | kCommutes) \
  OPERATION(Subtract,           None,     kPure) \
  OPERATION(Multiply,           None,     kPure | kCommutes) \
  OPERATION(MultiplyHigh,       None,     kPure | kCommutes)  /* signed, of Longs */ \
  OPERATION(Divide,             None,     kPure)    /* an integer divisor is not 0, but may be -1 */ \
  OPERATION(Remainder,          None,     kPure)    /* likewise; integers only */ \
  OPERATION(And,                None,     kPure | kCommutes) \
  OPERATION(Or,                 None,     kPure | kCommutes) \
  OPERATION(Xor,                None,     kPure | kCommutes) \
  OPERATION(ShiftLeft,          None,     kPure) \
  OPERATION(ShiftRight,         None,     kPure) \
  OPERATION(ShiftRightUnsigned, None,     kPure) \
  OPERATION(RotateRight,        None,     kPure) \
  OPERATION(Negate,             None,     kPure) \
  OPERATION(Abs,                None,     kPure)    /* floating point only, up to MultiplyAdd */ \
  OPERATION(SquareRoot,         None,     kPure) \
  OPERATION(Floor,              None,     kPure)    /* from here to ReverseBytes, only if the CPU has it */ \
  OPERATION(Ceiling,            None,     kPure) \
  OPERATION(RoundToEven,        None,     kPure) \
  OPERATION(Minimum,            None,     kPure)    /* as Math.min, of floating point */ \
  OPERATION(Maximum,            None,     kPure) \
  OPERATION(MultiplyAdd,        None,     kPure)    /* a * b + c, rounded once */ \
  OPERATION(BitCount,           None,     kPure)    /* these three give an Int, of an Int or a Long */ \
  OPERATION(LeadingZeros,       None,     kPure) \
  OPERATION(TrailingZeros,      None,     kPure) \
  OPERATION(ReverseBytes,       None,     kPure) \
  OPERATION(Convert,            None,     kPure)    /* Java's cast between two of the four numeric types */ \
  OPERATION(Narrow,             Bits,     kPure)    /* an Int, cast to the JavaType Byte, Char or Short */ \
  OPERATION(Reinterpret,        None,     kPure)    /* the same bits: Int and Float, Long and Double or Address */ \
  OPERATION(CompareThreeWay,    Bits,     kPure)    /* -1, 0 or 1; the payload if unordered */ \
  \
  /* Whatever has a condition applies it to its first two inputs. */ \
  OPERATION(Compare,            None,     kPure | kCompares)  /* 1 or 0 */ \
  OPERATION(Select,             None,     kPure | kCompares)  /* (a, b, if true, if false); not of floating point */ \
  OPERATION(Guard,              Trap,     kEffect | kCompares | kDeoptimizes)  /* traps unless it holds */ \
  \
  /* Memory at (base, index): see Access. */ \
  OPERATION(Load,               Access,   kReads) \
  OPERATION(Store,              Access,   kEffect | kWrites)           /* (base, index, value), with the barrier */ \
  OPERATION(CompareAndExchange, Access,   kEffect | kReads | kWrites)  /* (base, index, expected, value) */ \
  OPERATION(Exchange,           Access,   kEffect | kReads | kWrites)  /* (base, index, value) */ \
  OPERATION(FetchAndAdd,        Access,   kEffect | kReads | kWrites)  /* all three give the old value */ \
  OPERATION(AddressOf,          Access,   kPinned)  /* an Address, given a Reference */ \
  OPERATION(Fence,              Access,   kEffect | kWrites)  /* only the order is set */ \
  OPERATION(ClassIdOf,          None,     kPure)    /* (object) */ \
  OPERATION(ClassWithId,        None,     kPure)    /* (id): the Class*, a Long */ \
  OPERATION(IsSubtype,          None,     kPure)    /* (Class*, Class*): 1 or 0, as Class::isSubtypeOf */ \
  OPERATION(KeepAlive,          None,     kEffect)  /* (object): no code, but it is reachable up to here */ \
  \
  /* Vectors, which exist only between the first two of these, where there is no call or frame state. */ \
  OPERATION(BeginVectors,       None,     kEffect) \
  OPERATION(EndVectors,         None,     kEffect) \
  OPERATION(VectorLoad,         Access,   kPinned | kReads)   /* of Access::lanes elements in a row */ \
  OPERATION(VectorStore,        Access,   kEffect | kWrites) \
  OPERATION(VectorConstant,     Lanes,    kPinned) \
  OPERATION(Broadcast,          Lanes,    kPinned)  /* (scalar): its low bits in every lane */ \
  OPERATION(Lanewise,           Lanes,    kPinned)  /* (vectors...): see Lanes */ \
  OPERATION(Reduce,             Lanes,    kPinned)  /* (vector): a scalar, of the lanes combined in any order */ \
  \
  /* An inline fast path each, and a slow path to the runtime entry of the same name. */ \
  OPERATION(NewInstance,        Class,    kSafepoint | kDeoptimizes)  /* the class is initialized */ \
  OPERATION(NewArray,           Class,    kSafepoint | kDeoptimizes)  /* (length): a negative one goes the slow way */ \
  OPERATION(Box,                None,     kSafepoint | kDeoptimizes)  /* (number, cache): valueOf. Gone before the back end */ \
  OPERATION(MonitorEnter,       None,     kEffect | kWrites | kSafepoint | kDeoptimizes)  /* (object) */ \
  OPERATION(MonitorExit,        None,     kEffect | kWrites | kSafepoint | kDeoptimizes)  /* (object) */ \
  OPERATION(Poll,               None,     kEffect | kSafepoint | kDeoptimizes) \
  /* Ahead of that much work, counted in nodes. It becomes a Poll, or goes, before the back end. */ \
  OPERATION(PollIfDue,          Bits,     kEffect | kSafepoint | kDeoptimizes) \
  OPERATION(CountEvent,         Counter,  kEffect | kSafepoint | kDeoptimizes)  /* EventCounter::countAndTest */ \
  OPERATION(ProfileType,        Types,    kEffect)  /* (object or null): TypeProfile::record; no safepoint */ \
  OPERATION(ProfileCount,       Count,    kEffect)  /* adds one to it */ \
  \
  /* (Method*, arguments...): through the entry cell. It may end a block, whose successors are then the */ \
  /* block that it returns to and its landing pad. Neither has another predecessor. */ \
  OPERATION(Call,               None,     kEffect | kWrites | kSafepoint | kDeoptimizes) \
  OPERATION(CallRuntime,        Entry,    kEffect | kWrites | kSafepoint | kDeoptimizes)  /* (arguments after the Thread) */ \
  /* Plain C functions, of at most six integer and two floating-point arguments. */ \
  OPERATION(CallPure,           Function, kPure) \
  OPERATION(CallLeaf,           Function, kEffect | kWrites) \
  \
  OPERATION(Jump,               None,     kEnds) \
  OPERATION(Branch,             None,     kEnds | kCompares)  /* to successor 0 if it holds, or else 1 */ \
  OPERATION(Switch,             Cases,    kEnds)    /* (Int): successor 0 is the default */ \
  OPERATION(Return,             None,     kEnds)    /* ([value]) */ \
  OPERATION(Unwind,             None,     kEnds)    /* (exception): pops the frame and throws in the caller */ \
  OPERATION(Deoptimize,         Trap,     kEnds | kDeoptimizes)
// clang-format on
