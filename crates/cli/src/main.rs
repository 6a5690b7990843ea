//! The `postedit` command.

/// Reading a table is mostly small allocations, which this makes up to twice as fast.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default freed memory is given back after a second, which is longer than most commands take.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 1);
    postedit::main(std::env::args_os().skip(1).collect()).into()
}
