//! The picture.

mod scene;
