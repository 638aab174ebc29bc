//! The words of the table's language. `docs/apis.md` explains each.

use clinit_ir::Name;

/// What makes static state unfit for an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardKind {
    Random,
    Handle,
    Thread,
    Native,
    Environment,
    Offset,
}

/// The origin of a hazardous value, object or side effect.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardSource {
    SystemProperty,
    SystemProperties,
    EnvironmentVariable,
    ProcessorCount,
    HeapSize,
    DefaultCharset,
    DefaultLocale,
    DefaultTimeZone,
    Clock,
    /// The creation of one, which the JDK retains.
    MBeanServer,
    NativeLibrary,
    StartedThread,
    Timer,
    Cleaner,
    ThreadPool,
    WatchService,
    ChannelGroup,
    HttpClient,
    HttpServer,
    RandomValue,
    RandomBytes,
    /// The result of the native method of this name.
    NativeMethod(Name),
    /// An offset from the `Unsafe` method of this name.
    Offset(Name),
    /// The description in an entry of the API table. It may contain [`Self::PLACEHOLDER`].
    Described(Box<str>),
}

impl HazardSource {
    /// Stands for the call's first argument in a description.
    pub const PLACEHOLDER: &str = "{0}";

    /// Whether the call's first argument names the resource, as a property key does.
    pub fn has_argument(&self) -> bool {
        match self {
            Self::SystemProperty | Self::EnvironmentVariable | Self::NativeLibrary => true,
            Self::Described(description) => description.contains(Self::PLACEHOLDER),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    This,
    Argument(usize),
    LastArgument,
    /// Any of the arguments.
    Arguments,
    /// The index of a `$name` among those of its entry.
    Variable(usize),
    Text(Name),
    Kind(HazardKind),
    Source(HazardSource),
    Action(Action, Box<[Expr]>),
    Closure(ClosureId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClosureId(pub(super) u32);

/// A `lambda` of the table.
#[derive(Debug)]
pub struct Closure {
    /// The operands of the enclosing entry that `body` uses.
    pub captured: Vec<Expr>,
    /// The variables that the arguments are bound to.
    pub parameters: Vec<usize>,
    pub variable_count: usize,
    pub body: Expr,
}

/// Declares the actions with their spelling and operands: `v` value, `t` text, `k` kind, `*` any more values.
macro_rules! actions {
    ($($variant:ident $word:literal $operands:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($variant),* }

        pub const ACTIONS: &[(&str, Action, &str)] = &[$(($word, Action::$variant, $operands)),*];
    };
}

actions! {
    Usual "usual" "",
    Unknown "unknown" "",
    Nothing "nothing" "",
    NonNull "non_null" "",
    Null "null" "",
    Absent "absent" "",
    True "true" "",
    False "false" "",
    Number "number" "t",
    Text "text" "t",
    Do "do" "v*",
    If "if" "vv*",
    Bind "bind" "vv",
    ForEach "for_each" "vvv",
    Either "either" "v*",
    Data "data" "v*",
    Test "test" "v*",
    Pick "pick" "vv",
    AllowsNull "allows_null" "v",
    RequireNonNull "require_non_null" "v",
    IsNull "is_null" "v",
    IsAbsent "is_absent" "v",
    IsClosure "is_closure" "v",
    OrNull "or_null" "v*",
    Same "same" "vv",
    Not "not" "v",
    Less "less" "vv",
    Plus "plus" "vv",
    Minus "minus" "vv",
    Equals "equals" "vv",
    DefaultEquals "default_equals" "vv",
    DefaultHash "default_hash" "v",
    Compare "compare" "vvv",
    Raise "raise" "t",
    Throw "throw" "v",
    Ambient "ambient" "",
    New "new" "*",
    Object "object" "t",
    As "as" "vt",
    Clone "clone" "v",
    Load "load" "vt*",
    Store "store" "vtv",
    LoadThreadLocal "load_thread_local" "v",
    StoreThreadLocal "store_thread_local" "vv",
    Escape "escape" "v*",
    Keep "keep" "vv*",
    KeepCallback "keep_callback" "vv",
    Callback "callback" "v",
    Call "call" "v*",
    Each "each" "vv*",
    Maybe "maybe" "v",
    OrElse "or_else" "vv",
    UnlessZero "unless_zero" "vv",
    IfTrue "if_true" "vv",
    Send "send" "vt",
    Virtual "virtual" "vt*",
    Items "items" "v",
    Size "size" "v",
    IsEmpty "is_empty" "v",
    Clear "clear" "v",
    InitializeContainer "initialize_container" "v",
    Freeze "freeze" "v",
    Arguments "arguments" "",
    Array "array" "*",
    Add "add" "vv",
    AddAll "add_all" "vv",
    Remove "remove" "vv",
    RemoveIf "remove_if" "vv",
    Contains "contains" "vv",
    IndexOf "index_of" "vv",
    Element "element" "vv*",
    Insert "insert" "vvv",
    Replace "replace" "vvv",
    RemoveAt "remove_at" "vv*",
    Slice "slice" "vvv",
    Assign "assign" "vv",
    Reverse "reverse" "v",
    ToArray "to_array" "v*",
    CopyArray "copy_array" "vvvvv",
    Repeat "repeat" "vv",
    Range "range" "vv",
    Lookup "lookup" "vv",
    Put "put" "vvv",
    PutPairs "put_pairs" "v",
    Keys "keys" "v",
    Values "values" "v",
    Entries "entries" "v",
    Owner "owner" "v",
    Iterator "iterator" "v",
    HasNext "has_next" "v",
    Next "next" "v",
    Map "map" "vv",
    FlatMap "flat_map" "vv",
    Filter "filter" "v*",
    Parallel "parallel" "v",
    Sequential "sequential" "v",
    Stage "stage" "vt*",
    First "first" "v",
    Spawn "spawn" "v*",
    Link "link" "vv",
    Signal "signal" "v",
    Wait "wait" "v",
    WaitTimed "wait_timed" "v",
    Permit "permit" "",
    Acquire "acquire" "v",
    Release "release" "v",
    Then "then" "vv*",
    Complete "complete" "vvv",
    Result "result" "vt",
    Frozen "frozen" "kt",
    Property "property" "vv",
    SetProperty "set_property" "vv",
    Hold "hold" "vkt",
    HoldSince21 "hold_since_21" "vkt",
    Start "start" "vt",
    Close "close" "v",
    Effect "effect" "kt",
    Seed "seed" "vv",
    Draw "draw" "v",
    FieldOffset "field_offset" "*",
    ArrayOffset "array_offset" "v",
    LeadingZeros "leading_zeros" "v",
    Watch "watch" "t",
    StringMethod "string_method" "",
    NumberMethod "number_method" "",
    Parse "parse" "vt",
    ToString "to_string" "v",
    DefaultString "default_string" "v",
    Concat "concat" "v*",
    GetText "get_text" "v",
    SetText "set_text" "vv",
    Join "join" "vv",
    Format "format" "vv",
    ClassMethod "class_method" "",
    ClassOf "class_of" "v",
    LoadClass "load_class" "v",
    Initialize "initialize" "v*",
    EnumConstants "enum_constants" "v",
    InitializeInterfaces "initialize_interfaces" "v",
    ParseAnnotations "parse_annotations" "v",
    Resource "resource" "v",
    ProvidedService "provided_service" "t",
    NewArray "new_array" "vv",
    Method "method" "vv*",
    Field "field" "vv",
    Getter "getter" "v",
    Setter "setter" "v",
    ListMembers "list_members" "v",
    MemberMethod "member_method" "",
    Invoke "invoke" "vvv",
    InvokeHandle "invoke_handle" "vv",
    ReadField "read_field" "vv",
    WriteField "write_field" "vvv",
    AccessVariable "access_variable" "vv",
}

pub const KINDS: [(&str, HazardKind); 6] = [
    ("random", HazardKind::Random),
    ("handle", HazardKind::Handle),
    ("thread", HazardKind::Thread),
    ("native", HazardKind::Native),
    ("environment", HazardKind::Environment),
    ("offset", HazardKind::Offset),
];

/// The sources that an entry can name in place of a description.
pub const SOURCES: [(&str, HazardSource); 19] = [
    ("system_property", HazardSource::SystemProperty),
    ("system_properties", HazardSource::SystemProperties),
    ("environment_variable", HazardSource::EnvironmentVariable),
    ("processor_count", HazardSource::ProcessorCount),
    ("heap_size", HazardSource::HeapSize),
    ("default_charset", HazardSource::DefaultCharset),
    ("default_locale", HazardSource::DefaultLocale),
    ("default_time_zone", HazardSource::DefaultTimeZone),
    ("clock", HazardSource::Clock),
    ("mbean_server", HazardSource::MBeanServer),
    ("native_library", HazardSource::NativeLibrary),
    ("started_thread", HazardSource::StartedThread),
    ("timer", HazardSource::Timer),
    ("cleaner", HazardSource::Cleaner),
    ("thread_pool", HazardSource::ThreadPool),
    ("watch_service", HazardSource::WatchService),
    ("channel_group", HazardSource::ChannelGroup),
    ("http_client", HazardSource::HttpClient),
    ("http_server", HazardSource::HttpServer),
];

impl Expr {
    /// The source that an operand names or describes.
    pub fn to_source(&self) -> HazardSource {
        match self {
            Self::Source(source) => source.clone(),
            _ => HazardSource::Described(self.text().as_str().into()),
        }
    }

    pub fn text(&self) -> Name {
        match self {
            Self::Text(text) => *text,
            _ => clinit_ir::name!(""),
        }
    }

    /// Adds the receiver, the arguments and the variables that the expression reads to `operands`.
    pub(super) fn collect_operands(&self, closures: &[Closure], operands: &mut Vec<Self>) {
        let children = match self {
            Self::Action(_, children) => &children[..],
            Self::Closure(id) => &closures[id.0 as usize].captured,
            Self::This | Self::Argument(_) | Self::Variable(_) if !operands.contains(self) => {
                return operands.push(self.clone());
            }
            _ => &[],
        };
        children.iter().for_each(|child| child.collect_operands(closures, operands));
    }
}
