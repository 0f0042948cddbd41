// Iterators and closures, which inline a dozen deep.
fn main() {
    let mut lengths: Vec<usize> = std::env::args()
        .flat_map(|argument| argument.split('/').map(str::len).collect::<Vec<_>>())
        .filter(|length| length % 3 != 0)
        .collect();
    lengths.dedup();
    println!("{}", lengths.iter().map(|length| length * length).sum::<usize>());
}
