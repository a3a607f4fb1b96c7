//! The plots and pages, through the public API.

mod pages;
mod plots;

/// The words of an SVG's `text` elements, in order.
fn texts(svg: &str) -> Vec<&str> {
    let contents = svg.split("<text").skip(1).filter_map(|rest| rest.split_once('>'));
    contents.filter_map(|(_, rest)| rest.split('<').next()).collect()
}

/// The outline of the path that has this `paint`, such as `fill="#0072b2"`.
fn outline<'a>(svg: &'a str, paint: &str) -> &'a str {
    let before = svg.split_once(&format!("\" {paint}/>")).unwrap().0;
    before.rsplit_once("<path d=\"").unwrap().1
}
