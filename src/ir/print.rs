//! The text form, for `--print-ir` and for reading while debugging. Nothing parses it.

use super::{Code, Globals, Inst, Kind, Label, Module, Op, Scalar, Type, Value};
use std::fmt::{self, Formatter, Result, Write};

impl fmt::Display for Module {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let outside = Printer(self.globals.code());
        for &global in &self.kept {
            let op = self.globals[global].op;
            if op == Op::Variable || op.ir_name().starts_with("SpecConstant") {
                outside.line(f, global, 0)?;
            }
        }
        (0..self.functions.len()).try_for_each(|index| Printer(self.code(index)).function(f))
    }
}

impl fmt::Display for Code<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        Printer(*self).function(f)
    }
}

struct Printer<'a>(Code<'a>);

impl Printer<'_> {
    fn function(&self, f: &mut Formatter) -> Result {
        let func = self.0.func;
        let params = self.list(&func.params, Self::definition);
        let result = type_name(self.0.globals, self.0.ty(func.handle));
        let name = self.operand(func.handle);
        writeln!(f, "\nfn {name}({params}) -> {result} {{")?;
        self.lines(f, &func.variables, 1)?;
        self.lines(f, &func[Label::BODY].insts, 1)?;
        writeln!(f, "}}")
    }

    fn lines(&self, f: &mut Formatter, values: &[Value], depth: usize) -> Result {
        values.iter().try_for_each(|&own| self.line(f, own, depth))
    }

    fn line(&self, f: &mut Formatter, value: Value, depth: usize) -> Result {
        let inst = self.0.inst(value);
        write!(f, "{:1$}", "", depth * 2)?;
        if inst.ty.is_some() {
            write!(f, "{} = ", self.definition(value))?;
        }
        f.write_str(inst.op.ir_name())?;
        if inst.op == Op::Jump {
            write!(f, " L{}", inst.label.index())?;
        }
        for (index, &arg) in self.0.args_of(inst).iter().enumerate() {
            match (inst.op, index) {
                (Op::Store, 2) if arg == Inst::WHOLE => {}
                (Op::Store, 2) => write!(f, " mask={:#b}", arg.number())?,
                (Op::Variable, 0) => {}
                _ => write!(f, " {}", self.operand(arg))?,
            }
        }
        for (name, _) in inst.flags.iter_names() {
            write!(f, " [{}]", name.to_lowercase())?;
        }
        if inst.op.is_construct() && !self.0.func.unstructured {
            for &arm in self.0.func.arms(value) {
                let is_target = matches!(inst.op, Op::Loop | Op::Switch);
                writeln!(f, " {{{}", self.label(arm, is_target))?;
                self.lines(f, &self.0.func[arm].insts, depth + 1)?;
                write!(f, "{:1$}}}", "", depth * 2)?;
            }
            f.write_str(&self.label(inst.label, true))?;
        }
        f.write_char('\n')
    }

    fn label(&self, label: Label, shown: bool) -> String {
        let phi = |printer: &Self, phi| match printer.0.inst(phi).args[0].some() {
            Some(entry) => format!("{} = {}", printer.definition(phi), printer.operand(entry)),
            None => printer.definition(phi),
        };
        match &self.0.func[label].phis[..] {
            [] if !shown => String::new(),
            [] => format!(" L{}", label.index()),
            phis => format!(" L{}({})", label.index(), self.list(phis, phi)),
        }
    }

    fn list(&self, values: &[Value], show: impl Fn(&Self, Value) -> String) -> String {
        let shown: Vec<_> = values.iter().map(|&value| show(self, value)).collect();
        shown.join(", ")
    }

    fn definition(&self, value: Value) -> String {
        let ty = type_name(self.0.globals, self.0.ty(value));
        format!("{}: {ty}", self.operand(value))
    }

    fn operand(&self, value: Value) -> String {
        let (globals, inst) = (self.0.globals, self.0.inst(value));
        let info = globals.info(inst.ty);
        match (inst.op, globals.bits(value)) {
            (Op::Constant, Some(bits)) => match (info.scalar, info.width) {
                (Scalar::Bool, _) => (bits != 0).to_string(),
                (Scalar::Float, 32) => format!("{:?}", f32::from_bits(bits as u32)),
                (Scalar::Float, 64) => format!("{:?}", f64::from_bits(bits)),
                (Scalar::Signed, 32) => format!("{}i", bits as i32),
                (Scalar::Unsigned, _) => format!("{bits}u"),
                _ => format!("{bits:#x}"),
            },
            (Op::ConstantComposite, _) if info.kind == Kind::Vector => {
                format!("({})", self.list(globals.args_of(inst), Self::operand))
            }
            (Op::ConstantNull, _) => "null".into(),
            (Op::Undef, _) => "undef".into(),
            _ => format!("{value:?}{}", name_suffix(globals, inst)),
        }
    }
}

impl Globals {
    /// What a message calls a scalar or vector type.
    pub fn glsl_name(&self, ty: Type) -> String {
        let info = self.info(ty);
        let (scalar, prefix) = match info.scalar {
            Scalar::Bool => ("bool", "b"),
            Scalar::Signed => ("int", "i"),
            Scalar::Unsigned => ("uint", "u"),
            Scalar::Float | Scalar::Other => ("float", "f"),
        };
        match (info.width, info.len) {
            _ if self.float_encoding(ty) == Some(spirv::FPEncoding::BFloat16KHR) => {
                "bfloat16_t".into()
            }
            (1 | 32, 1) => scalar.into(),
            (1 | 32, len) => format!("{}vec{len}", prefix.replace('f', "")),
            (width, 1) => format!("{scalar}{width}_t"),
            (width, len) => format!("{prefix}{width}vec{len}"),
        }
    }
}

/// Names come from the module, so control characters are escaped.
fn name_suffix(globals: &Globals, inst: &Inst) -> String {
    match inst.name.is_some() {
        true => format!(".{}", globals.name(inst.name).escape_debug()),
        false => String::new(),
    }
}

fn type_name(globals: &Globals, ty: Type) -> String {
    let info = globals.info(ty);
    let element = || type_name(globals, info.element);
    match (info.kind, info.scalar) {
        (Kind::Void, _) => "void".into(),
        (Kind::Scalar, Scalar::Bool) => "bool".into(),
        (Kind::Scalar, Scalar::Signed) => format!("i{}", info.width),
        (Kind::Scalar, Scalar::Unsigned) => format!("u{}", info.width),
        (Kind::Scalar, Scalar::Float) => format!("f{}", info.width),
        (Kind::Vector | Kind::Matrix, _) => format!("{}x{}", element(), info.len),
        (Kind::Array, _) if info.len == 0 => format!("[{}]", element()),
        (Kind::Array, _) => format!("[{}; {}]", element(), info.len),
        // Only a physical pointer can reach itself.
        (Kind::Pointer, _) if info.class == super::Class::PHYSICAL_BUFFER => {
            format!("*{:?}", info.element)
        }
        (Kind::Pointer, _) => match spirv::StorageClass::from_u32(info.class.0) {
            Some(class) => format!("&{class:?} {}", element()),
            None => format!("&{} {}", info.class.0, element()),
        },
        _ => {
            let kind = globals[ty].op.ir_name().trim_start_matches("Type");
            format!("{kind}{ty:?}{}", name_suffix(globals, &globals[ty]))
        }
    }
}
