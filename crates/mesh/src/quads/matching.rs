//! Pairs faces so that the pairs are worth nearly as much as they can be.
//!
//! The best pairs are taken first. Each face that is left over then looks for a short path of pairs that it would
//! pay to shift along by one (after Drake and Hougardy 2003). A face has three links, so each search is bounded.

/// How many pairs one path may break.
const DEEPEST: usize = 7;
const ROUNDS: usize = 3;

/// What is across one side of a face.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub face: u32,
    /// The same from both sides. Not above zero if they may not be joined.
    pub worth: f32,
}

struct Search<'a> {
    links: &'a [[Link; 3]],
    /// The side that each face is joined across.
    sides: Vec<Option<u8>>,
    /// The faces so far, each with the side that it would be joined across.
    path: Vec<(usize, usize)>,
    best: Vec<(usize, usize)>,
    best_gain: f32,
}

impl Search<'_> {
    fn partner(&self, face: usize) -> Option<Link> {
        self.sides[face].map(|side| self.links[face][usize::from(side)])
    }

    fn join(&mut self, face: usize, side: usize) {
        let other = self.links[face][side].face as usize;
        if let Some(old) = self.partner(other) {
            self.sides[old.face as usize] = None;
        }
        let back = self.links[other].iter().position(|link| link.face as usize == face && link.worth > 0.0);
        self.sides[face] = Some(side as u8);
        self.sides[other] = back.map(|side| side as u8);
    }

    /// Goes on from a face that the path so far leaves alone.
    fn extend(&mut self, face: usize, gain: f32) {
        for (side, link) in self.links[face].into_iter().enumerate().filter(|link| link.1.worth > 0.0) {
            let other = link.face as usize;
            if self.path.iter().any(|&(face, side)| face == other || self.links[face][side].face == link.face)
            {
                continue;
            }
            let partner = self.partner(other);
            let gain = gain + link.worth - partner.map_or(0.0, |partner| partner.worth);
            self.path.push((face, side));
            if gain > self.best_gain {
                self.best_gain = gain;
                self.best.clone_from(&self.path);
            }
            if let Some(partner) =
                partner.filter(|partner| self.path.len() <= DEEPEST && gain + partner.worth > 0.0)
            {
                self.extend(partner.face as usize, gain);
            }
            self.path.pop();
        }
    }
}

/// The side that each face is joined across.
pub(super) fn matching(links: &[[Link; 3]]) -> Vec<Option<usize>> {
    let mut search =
        Search { links, sides: vec![None; links.len()], path: Vec::new(), best: Vec::new(), best_gain: 0.0 };
    // Sorted into bins by their worth, so that this too is linear.
    let mut bins = vec![Vec::new(); 2048];
    for (face, of_face) in links.iter().enumerate() {
        for (side, link) in
            of_face.iter().enumerate().filter(|(_, link)| link.worth > 0.0 && link.face as usize > face)
        {
            bins[((64.0 * link.worth) as usize).min(2047)].push((face as u32, side as u8));
        }
    }
    for (face, side) in
        bins.into_iter().rev().flatten().map(|(face, side)| (face as usize, usize::from(side)))
    {
        if search.sides[face].is_none() && search.sides[links[face][side].face as usize].is_none() {
            search.join(face, side);
        }
    }
    for face in (0..ROUNDS).flat_map(|_| 0..links.len()) {
        if search.sides[face].is_none() {
            search.best_gain = 1e-3;
            search.extend(face, 0.0);
            std::mem::take(&mut search.best).into_iter().for_each(|(face, side)| search.join(face, side));
        }
    }
    search.sides.into_iter().map(|side| side.map(usize::from)).collect()
}
