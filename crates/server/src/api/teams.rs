//! Draws a class into games.

use mutineer_game::Role;

use crate::store::Student;

pub type Seated = Vec<(Student, Role)>;

/// About `size` players in each game, who all attack and defend.
pub fn draw_everyone(mut students: Vec<Student>, size: usize) -> Vec<Seated> {
    fastrand::shuffle(&mut students);
    let mut games = vec![Vec::new(); (students.len() / size).max(1)];
    deal(&mut games, students, Role::Both);
    games
}

/// About `size` players in each team. All swap roles, unless that would leave the sides far apart in size.
pub fn draw_teams(mut students: Vec<Student>, size: usize) -> Vec<Seated> {
    fastrand::shuffle(&mut students);
    students.sort_by_key(|student| student.last_role.is_none());
    let (mut games, mut sides) =
        (vec![Vec::new(); (students.len() / (2 * size)).max(1)], [Vec::new(), Vec::new()]);
    let smaller = |sides: &[Vec<Student>; 2]| usize::from(sides[1].len() < sides[0].len());
    for student in students {
        sides
            [student.last_role.map_or(smaller(&sides), |last| usize::from(last == Role::Attacker))]
        .push(student);
    }
    while sides[smaller(&sides)].len() < games.len()
        || sides[0].len().abs_diff(sides[1].len()) > games.len()
    {
        let side = smaller(&sides);
        let moved = sides[1 - side].pop();
        sides[side].extend(moved);
    }
    for (side, role) in sides.into_iter().zip([Role::Attacker, Role::Defender]) {
        deal(&mut games, side, role);
    }
    games
}

fn deal(games: &mut [Seated], students: Vec<Student>, role: Role) {
    for (student, game) in students.into_iter().zip((0..games.len()).cycle()) {
        games[game].push((student, role));
    }
}
