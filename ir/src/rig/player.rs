//! Playing a rig's animations in a game.

use super::{Animation, Event, Rig};
use glam::DAffine3;

/// Plays one animation at a time, fading from each to the next.
#[derive(Clone, Debug)]
pub struct Player<'a> {
    rig: &'a Rig,
    current: Source<'a>,
    /// What is fading out, the time since the fade began, and the fade's length.
    fading: Option<(Source<'a>, f64, f64)>,
}

#[derive(Clone, Debug)]
enum Source<'a> {
    Clip(&'a Animation, f64),
    Held(Vec<f64>),
}

impl<'a> Player<'a> {
    /// Starts with the first animation that auto-plays, or else at rest.
    pub fn new(rig: &'a Rig) -> Self {
        let first = rig.animations.iter().find(|animation| animation.playback.auto_play);
        Self {
            rig,
            current: first.map_or_else(|| Source::Held(rig.rest_values()), |clip| Source::Clip(clip, 0.0)),
            fading: None,
        }
    }

    /// Starts one of the rig's animations, fading to it over some milliseconds. The pose never jumps, even in the
    /// middle of another fade.
    pub fn play(&mut self, animation: &'a Animation, fade_ms: f64) {
        let from = if self.fading.is_some() { Source::Held(self.values()) } else { self.current.clone() };
        (self.current, self.fading) = (Source::Clip(animation, 0.0), (fade_ms > 0.0).then_some((from, 0.0, fade_ms)));
    }

    /// Moves time on, and returns the events that it crossed, in order. An animation with `then` plays on into that.
    pub fn advance(&mut self, elapsed_ms: f64) -> Vec<&'a Event> {
        let elapsed = elapsed_ms.max(0.0);
        if let Some((from, passed, _)) = &mut self.fading {
            *passed += elapsed;
            from.advance(elapsed);
        }
        self.fading.take_if(|(_, passed, length)| passed >= length);
        /// Animations may follow each other in a ring.
        const MOST_FOLLOWED: usize = 1024;
        let mut events = Vec::new();
        let mut left = elapsed;
        for _ in 0..MOST_FOLLOWED {
            let Some((animation, time)) = self.current() else { break };
            let to_end = animation.length_ms() - time;
            let Some(next) = self.rig.after(animation).filter(|_| left > to_end) else { break };
            events.extend(animation.events_between(time, animation.length_ms() + 1.0));
            left -= to_end;
            self.current = Source::Clip(next, 0.0);
        }
        events.extend(self.current.advance(left));
        events
    }

    /// The current animation, and the time since it started.
    pub fn current(&self) -> Option<(&'a Animation, f64)> {
        if let Source::Clip(animation, time) = self.current { Some((animation, time)) } else { None }
    }

    /// Each joint's value now. Change those that the game drives, and pass them to [`Rig::pose`] or a baker.
    pub fn values(&self) -> Vec<f64> {
        let values = self.current.values(self.rig);
        match &self.fading {
            Some((from, passed, length)) => self.rig.blend(&from.values(self.rig), &values, passed / length),
            None => values,
        }
    }

    /// Each part's world matrix now.
    pub fn pose(&self) -> Vec<DAffine3> {
        self.rig.pose(&self.values())
    }
}

impl<'a> Source<'a> {
    fn advance(&mut self, elapsed_ms: f64) -> Vec<&'a Event> {
        let Self::Clip(animation, time) = self else { return Vec::new() };
        let from = std::mem::replace(time, *time + elapsed_ms);
        animation.events_between(from, *time).collect()
    }

    fn values(&self, rig: &Rig) -> Vec<f64> {
        match self {
            Self::Clip(animation, time) => rig.values_at(animation, *time),
            Self::Held(values) => values.clone(),
        }
    }
}
