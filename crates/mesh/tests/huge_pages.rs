//! This is alone in its process, because it changes a setting for all of that.
#![cfg(target_os = "linux")]

/// Whether the mapping that holds the middle of a large new array has been given either kind of advice.
fn is_advised() -> bool {
    let array = planish_parallel::zeroed::<u8>(40 << 20).unwrap();
    let middle = array[20 << 20..].as_ptr().addr();
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let holds = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some((usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?).contains(&middle))
    };
    let flags =
        maps.lines().skip_while(|line| holds(line) != Some(true)).find(|line| line.starts_with("VmFlags"));
    flags.unwrap().split(' ').any(|flag| flag == "hg" || flag == "nh")
}

#[test]
fn a_host_can_turn_off_the_advice_on_huge_pages() {
    assert_eq!(is_advised(), std::path::Path::new("/sys/kernel/mm/transparent_hugepage").exists());
    planish_mesh::use_huge_pages(false);
    assert!(!is_advised());
}
