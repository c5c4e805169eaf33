//! The subcommands, through pipes.

mod authoring;
mod commands;
