# Writes what Godot made of each model in the project, as JSON.
extends SceneTree


func _init() -> void:
	var models := describe_folder("")
	var out := File.new()
	out.open("res://found.json", File.WRITE)
	out.store_string(to_json(models))
	out.close()
	quit()


func describe_folder(path: String) -> Dictionary:
	var folder := Directory.new()
	var models := {}
	folder.open("res://" + path)
	folder.list_dir_begin(true, true)
	var file := folder.get_next()
	while file != "":
		if folder.current_is_dir():
			var below := describe_folder(path + file + "/")
			for key in below:
				models[key] = below[key]
		elif file.ends_with(".glb"):
			models[path + file.get_basename()] = describe(load("res://" + path + file).instance())
		file = folder.get_next()
	return models


func describe(node: Node) -> Array:
	var facts := {"name": node.name, "type": node.get_class()}
	if node is MeshInstance:
		var material: SpatialMaterial = node.mesh.surface_get_material(0)
		facts.material = material.resource_name
		facts.texture = material.albedo_texture.get_data().get_data().hex_encode()
	elif node is CollisionShape:
		var is_convex: bool = node.shape is ConvexPolygonShape
		var points: PoolVector3Array = node.shape.points if is_convex else node.shape.get_faces()
		var box := AABB(points[0], Vector3.ZERO)
		for point in points:
			box = box.expand(point)
		facts.size = [box.size.x, box.size.y, box.size.z]
	elif node is Light:
		facts.energy = node.light_energy
	elif node is Skeleton:
		facts.bones = []
		for bone in node.get_bone_count():
			facts.bones.append(node.get_bone_name(bone))
	elif node is AnimationPlayer:
		facts.clips = {}
		for clip in node.get_animation_list():
			facts.clips[clip] = describe_clip(node.get_animation(clip))
	var found := [facts]
	for child in node.get_children():
		found += describe(child)
	return found


func describe_clip(clip: Animation) -> Dictionary:
	var tracks := {}
	for track in clip.get_track_count():
		var is_value := clip.track_get_type(track) == Animation.TYPE_VALUE
		var is_stepped := clip.track_get_interpolation_type(track) == Animation.INTERPOLATION_NEAREST
		tracks[str(clip.track_get_path(track))] = is_value and is_stepped
	return {"loops": clip.loop, "tracks": tracks}
