//! Values by hashed word. With `#[serde(with = "table")]` a model file holds them in a fixed order.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) type Table<V> = foldhash::HashMap<u32, V>;

/// The value for a key, or zero.
pub(super) fn value<V: Copy + Default>(table: &Table<V>, key: u32) -> V {
    table.get(&key).copied().unwrap_or_default()
}

pub(super) fn serialize<S: Serializer>(
    table: &Table<impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut entries = Vec::from_iter(table);
    entries.sort_unstable_by_key(|(key, _)| **key);
    entries.serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>, V: Deserialize<'de>>(
    deserializer: D,
) -> Result<Table<V>, D::Error> {
    Vec::<(u32, V)>::deserialize(deserializer).map(Table::from_iter)
}
